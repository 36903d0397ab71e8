import { listen } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { urlTarget } from "./url-target.js";

async function echoingKey() {
  const server = await listen(({ headers }, response) => response.end(headers.authorization));
  onTestFinished(server.close);
  return server.url;
}

test("a probe's requests carry the user's key only to the origin that the user named", async () => {
  const named = await echoingKey();
  const { request } = urlTarget(`${named}/agents`, undefined, "the-key");
  expect(await request(`${named}/models`)).toBe("Bearer the-key");
  expect(await request(await echoingKey())).toBe("");
});
