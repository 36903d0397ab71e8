import { expect, onTestFinished, test } from "vitest";
import { legacyClient } from "../../cli/test/clients/mcp.js";
import { directory, peer } from "../../cli/test/processes.js";
import { shoot, visit } from "./browser.js";
import { startGateway } from "./gateway.js";

test("a tool's call is shown with its arguments, refused with a reason, and then approved", async () => {
  const command = [...peer("ledger-server"), `${directory()}/ledger`];
  const tools = { desk: { protocol: "mcp", command, approve: ["work"] } };
  const gateway = await startGateway({ url: "http://127.0.0.1:1" }, { tools, models: {} });
  const client = await legacyClient(`${gateway.url}/mcp/desk`);
  onTestFinished(() => client.close());
  const call = (text) => client.callTool({ name: "work", arguments: { text } });
  const page = await visit(gateway.link);
  await page.getByRole("link", { name: "Inbox" }).first().click();

  const refused = call("<b>all</b>");
  await page.getByText('Run work with {"text":"<b>all</b>"}?').waitFor();
  await page.getByLabel("Reason").fill("Only some.");
  await shoot(page, "held-call");
  await page.getByRole("button", { name: "Refuse" }).click();
  expect((await refused).content[0].text).toContain("The reason given: Only some.");

  await page.getByText("Nothing is waiting").waitFor();
  const long = "A line of a file. ".repeat(20);
  const approved = call(long);
  await page.getByRole("heading", { name: "Run work with these arguments?" }).waitFor();
  expect(await page.locator("article pre").textContent()).toContain(long);
  await page.getByRole("button", { name: "Approve" }).click();
  expect((await approved).structuredContent).toEqual({ noted: long });

  await page.getByRole("link", { name: "Tasks" }).first().click();
  await page.getByRole("link", { name: /desk.*Rejected/ }).click();
  await page.getByText("Only some.", { exact: true }).waitFor();
});
