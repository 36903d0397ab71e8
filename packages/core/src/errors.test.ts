import { expect, test } from "vitest";
import { ProtoError } from "./errors.js";

test("an error is an instance of a subclass only if it is of that class", () => {
  class Special extends ProtoError {}
  const errors = [new ProtoError("internal", "Plain."), new Special("internal", "Special.")];
  expect(errors.map((error) => error instanceof Special)).toEqual([false, true]);
  expect(errors.map((error) => error instanceof ProtoError)).toEqual([true, true]);
});

test("a copy keeps what was not changed", () => {
  const fields = { retryAfterMs: 5000, native: { mcp: {} }, offset: 3 };
  const dispatched = new ProtoError("rate_limited", "Busy.", fields).afterDispatch();
  expect(dispatched).toMatchObject({ ...fields, code: "rate_limited", dispatched: true });
  expect(dispatched.with({ message: "Later." })).toMatchObject({
    ...fields,
    message: "Later.",
    dispatched: true,
  });
});
