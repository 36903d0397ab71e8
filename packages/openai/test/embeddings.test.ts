import { describe, expect, test } from "vitest";
import { start } from "../../models/test/support/gateway.js";

describe("embeddings", () => {
  test.each([undefined, "float", "base64"])("come in order, as %s", async (encoding_format) => {
    const { client, upstream } = await start("chat", "chat");
    const { data, model, usage } = await client.sdk.embeddings.create({
      model: "m",
      input: ["a", "bcd"],
      encoding_format,
      user: "u",
    });
    const pack = (vector) =>
      encoding_format === "base64"
        ? Buffer.from(Float32Array.from(vector).buffer).toString("base64")
        : vector;
    expect(data.map(({ embedding }) => embedding)).toEqual(
      [
        [0, 1, 0.5],
        [1, 3, 0.5],
      ].map(pack),
    );
    expect([model, usage.prompt_tokens, upstream.last.user]).toEqual(["m", 3, "u"]);
  });

  test("take tokens and dimensions, and are refused where they cannot be made", async () => {
    const { client, upstream } = await start("chat", "responses", { spare: "messages" });
    const embed = (fields) => client.sdk.embeddings.create({ model: "m", input: "a", ...fields });
    expect((await embed({ input: [7, 8, 9], dimensions: 2 })).data).toMatchObject([
      { embedding: [0, 3] },
    ]);
    await expect(embed({ input: [] })).rejects.toMatchObject({ status: 400, param: "input" });
    await expect(embed({ model: "spare" })).rejects.toMatchObject({ status: 400, param: "model" });
    upstream.script.push({ edit: (body) => ({ ...body, data: [] }) });
    await expect(embed({})).rejects.toMatchObject({ status: 502 });
  });
});
