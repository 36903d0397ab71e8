import { createContext } from "@proto/core";
import { listen } from "@proto/testing";
import { expect, onTestFinished, test } from "vitest";
import { ModelClient } from "../src/index.js";

test("closing a connection ends the wait before a retry", async () => {
  const { url, close } = await listen((_request, response) => {
    response.writeHead(429, { "retry-after": "3600" }).end("{}");
  });
  onTestFinished(close);
  const refused = Promise.withResolvers();
  const dialect = {
    reader: () => (body) => {
      // Nothing but promises lies between the reading of a refusal and the wait.
      setImmediate(refused.resolve);
      return body;
    },
  };
  const config = { url, model: "m", maxRetryWait: "2h" };
  const format = { name: "plain", protocol: "plain", path: "/" };
  const client = new ModelClient({ config, format, headers: {}, dialect });
  const connection = client.connection();
  const call = client.post({ kind: "embed", path: "/", body: {} }, createContext());
  const failure = call.catch((error) => error);
  await refused.promise;
  await connection.close();
  expect((await failure).code).toBe("shutdown");
});
