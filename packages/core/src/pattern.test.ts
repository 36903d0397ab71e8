import { expect, test } from "vitest";
import { matcher } from "./pattern.js";

test.each([
  "repos/delete",
  "a/b/c",
  "/",
  "..",
  "../x",
  ".hidden",
  "a//b/",
  "two\nlines",
  "a\\b",
  "",
])("a star stands for %j", (name) => {
  for (const pattern of ["*", "**"]) expect(matcher(pattern)(name)).toBe(true);
  expect(matcher("gh_*")(`gh_${name}`)).toBe(true);
  expect(matcher("*_all")(`${name}_all`)).toBe(true);
});

test.each([
  ["repos/*", "repos/a/b", true],
  ["repos/*", "repo/a", false],
  ["**/delete", "delete", true],
  ["**/delete", "a/b/delete", true],
  ["**/delete", "undelete", false],
  ["repos/**", "repos", true],
  ["repos/**", "repository", false],
  ["{a/**,b}", "a/c", true],
  ["file:///**/*.md", "file:///a.md", true],
  ["a?b", "a/b", true],
  ["{read,list}_*", "list_files/deep", true],
  ["{read,list}_*", "write_file", false],
  ["[ab]*", "b/c", true],
  ["a.b", "aXb", false],
  ["!a", "b", false],
  ["a", "./a", false],
  ["a", "a/", false],
  ["read_*", "unread_x", false],
])("%s against %s is %s", (pattern, name, expected) => {
  expect(matcher(pattern)(name)).toBe(expected);
});

test("no pattern matches nothing", () => {
  expect(matcher([])("a")).toBe(false);
});
