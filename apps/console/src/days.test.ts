import { expect, onTestFinished, test, vi } from "vitest";
import { spanOf } from "./days.js";

test("days are the reader's own, from the start of the first to the end of the last", () => {
  vi.stubEnv("TZ", "Europe/Berlin");
  onTestFinished(() => void vi.unstubAllEnvs());
  // The clocks go forward on this day.
  expect(spanOf({ since: "2030-03-31", until: "2030-03-31" })).toEqual({
    since: "2030-03-30T23:00:00.000Z",
    until: "2030-03-31T22:00:00.000Z",
  });
});

test.each(["", "7d", "2030-02-30", "2030-01", "2030-01-31T12:00Z", "0NaN-NaN-NaN"])(
  "%j is left for the gateway to read or refuse",
  (text) => expect(spanOf({ since: text, until: text })).toEqual({ since: text, until: text }),
);
