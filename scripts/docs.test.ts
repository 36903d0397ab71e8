import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");
const patterns = ["*.md", "docs/*.md", "{packages,apps,examples}/*/{*.md,docs/*.md}"];
const pages = globSync(patterns, { cwd: root }).map((path) => join(root, path));

const prose = (page) => read(page).replace(/^ *```[\s\S]*?^ *```/gm, "");

const linksOf = (page) =>
  [...prose(page).matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]*))?\)/g)].map(([, path, anchor]) => ({
    target: path ? resolve(dirname(page), path) : page,
    anchor,
  }));

/** As GitHub makes them of headings. */
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every relative link and anchor resolves", () => {
  const broken = pages.flatMap((page) =>
    linksOf(page)
      .filter(
        ({ target, anchor }) =>
          !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)),
      )
      .map(
        ({ target, anchor = "" }) => `${relative(root, page)}: ${relative(root, target)}#${anchor}`,
      ),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page in docs/", () => {
  const manual = pages.filter((page) => dirname(page) === join(root, "docs"));
  const linked = linksOf(join(root, "README.md")).map(({ target }) => target);
  expect(manual).not.toEqual([]);
  expect(manual.filter((page) => !linked.includes(page))).toEqual([]);
});

test('a code block marked "file=PATH" is that file; if not, run this test with --update', async () => {
  const block = /^(```\w+ file=(\S+)\n)[\s\S]*?^```/gm;
  const quoting = pages.filter((page) => read(page).match(block));
  expect(quoting).not.toEqual([]);
  for (const page of quoting) {
    const quote = (_, fence, path) => `${fence}${read(resolve(dirname(page), path))}\`\`\``;
    await expect(read(page).replace(block, quote)).toMatchFileSnapshot(page);
  }
});

function* keysOf(schema) {
  if (typeof schema !== "object" || schema === null) return;
  yield* Object.keys(schema.properties ?? {});
  for (const inner of Object.values(schema)) yield* keysOf(inner);
}

test("the config reference, or a page that it links to, names every key of the JSON Schema", () => {
  const reference = join(root, "docs/config.md");
  const linked = linksOf(reference).map(({ target }) => target);
  const code = [...new Set([reference, ...linked])]
    .filter((page) => pages.includes(page))
    .flatMap((page) => read(page).match(/^```yaml[\s\S]*?^```|`[^`\n]+`/gm) ?? []);
  const named = new Set(code.join(" ").match(/[\w$-]+/g));
  const schema = JSON.parse(read(join(root, "apps/cli/schemas/proto.schema.json")));
  expect(
    Object.keys(schema.properties).filter((key) => !read(reference).includes(`\`${key}\``)),
  ).toEqual([]);
  expect([...new Set(keysOf(schema))].filter((key) => !named.has(key))).toEqual([]);
});
