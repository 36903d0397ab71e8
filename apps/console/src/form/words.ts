import type { Issue } from "@proto/core/internal";
import { plural } from "../format.js";

export const formats = new Map([
  ["email", { noun: "an email address", example: "name@example.com" }],
  ["uri", { noun: "a full address", example: "https://example.com/page" }],
  ["date", { noun: "a date", example: "2030-01-31" }],
  ["date-time", { noun: "a date and time", example: "2030-01-31T12:00:00Z" }],
  ["time", { noun: "a time", example: "12:00:00Z" }],
  ["duration", { noun: "a duration", example: "PT1H30M" }],
  ["uuid", { noun: "a UUID", example: "123e4567-e89b-42d3-a456-426614174000" }],
  ["url", { noun: "a full address", example: "https://example.com/page" }],
  ["hostname", { noun: "a host name", example: "example.com" }],
  ["ipv4", { noun: "an IPv4 address", example: "192.0.2.1" }],
  ["ipv6", { noun: "an IPv6 address", example: "2001:db8::1" }],
  ["json-pointer", { noun: "a JSON pointer", example: "/example" }],
]);

const types = new Map([
  ["string", "text"],
  ["number", "a number"],
  ["integer", "a whole number"],
  ["boolean", "true or false"],
  ["array", "a list"],
  ["object", "an object"],
]);

function ofFormat(name: string): string {
  const format = formats.get(name);
  return format ? `Enter ${format.noun}, such as ${format.example}.` : `Use the format ${name}.`;
}

const ofTypes = (names: string) =>
  `It must be ${names
    .split('", "')
    .map((name) => types.get(name) ?? name)
    .join(" or ")}.`;

/** The validator's messages, and ours. */
const rewordings: [RegExp, (found: string) => string][] = [
  [/^\S+ is less than or equal to +(\S+)\.$/, (bound) => `It must be more than ${bound}.`],
  [/^\S+ is less than +(\S+)\.$/, (bound) => `It must be at least ${bound}.`],
  [/^\S+ is greater than or equal to +(\S+)\.$/, (bound) => `It must be less than ${bound}.`],
  [/^\S+ is greater than +(\S+)\.$/, (bound) => `It must be at most ${bound}.`],
  [/^\S+ is not a multiple of (\S+)\.$/, (step) => `It must be a multiple of ${step}.`],
  [/^String is too short .* (\d+)\)/, (count) => `Use at least ${plural(+count, "character")}.`],
  [/^String is too long .* (\d+)\)/, (count) => `Use at most ${plural(+count, "character")}.`],
  [/^String does not match format "(.*)"\.$/, ofFormat],
  [/^String does not match the pattern (.*)\.$/s, (pattern) => `It must match ${pattern}.`],
  [/^Array has too few .* (\d+)\)/, (count) => `Give at least ${plural(+count, "item")}.`],
  [/^Array has too many .* (\d+)\)/, (count) => `Give at most ${plural(+count, "item")}.`],
  [/^Duplicate items/, () => "No item may be there twice."],
  [/^The value type "\w+" is invalid\. Expected "(.*)"\.$/, ofTypes],
  [/^The value does not match any subschemas/, () => "It fits none of the forms that are allowed."],
  [/^The value does not match any of (.{1,300})\.$/s, (values) => `It must be one of ${values}.`],
  [/^The value does not match any of/, () => "It is none of the values that are allowed."],
  [/^The value does not match (.*)\.$/s, (value) => `It must be ${value}.`],
];

const missing =
  /^The value (?:does not have required property|has ".*" but does not have) "(.*)"\.$/s;

/** An issue as it is told to a person. What is missing is told at its own field. */
export function inPlainWords({ path, message }: Issue): Issue {
  const name = missing.exec(message)?.[1];
  if (name !== undefined) return { path: [...path, name], message: "This is required." };
  for (const [pattern, reword] of rewordings) {
    const match = pattern.exec(message);
    if (match) return { path, message: reword(match[1] ?? "") };
  }
  return { path, message };
}
