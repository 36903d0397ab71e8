import { defineAgent } from "@proto/core";

export default defineAgent({ name: "greeter" }, async (message, context) => {
  const name = await context.ask({ kind: "text", text: "What is your name?" });
  return `${message.text}, ${name.kind === "text" ? name.text : "stranger"}!`;
});
