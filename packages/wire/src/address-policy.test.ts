import { expect, test } from "vitest";
import { AddressPolicy, pushPolicySchema } from "./address-policy.js";

// The policy is a pure function of text: nothing here is looked up or dialled.

const hostOf = (url) => new URL(url).hostname;

test.for([
  "0.0.0.0",
  "10.1.2.3",
  "100.64.0.1",
  "127.0.0.1",
  "127.9.9.9",
  "169.254.1.1",
  "172.16.0.1",
  "172.31.255.255",
  "192.168.1.1",
  "198.18.0.1",
  "224.0.0.1",
  "255.255.255.255",
  "::",
  "::1",
  "fc00::1",
  "fd12::1",
  "fe80::1",
  "fe80::1%eth0",
  "ff02::1",
  "2001:db8::1",
  "::ffff:10.0.0.1",
  "::ffff:7f00:1",
  "64:ff9b::a00:1",
  "2002:a00:1::1",
  "2001::1",
  "junk",
])("%s is not public", (address) => {
  expect(new AddressPolicy().allows("hooks.test", address)).toBe(false);
});

test.for(["1.2.3.4", "172.15.255.255", "172.32.0.1", "100.128.0.1", "2a00::1"])(
  "%s is public, which a policy may refuse too",
  (address) => {
    expect(new AddressPolicy().allows("hooks.test", address)).toBe(true);
    expect(new AddressPolicy({ public: false }).allows("hooks.test", address)).toBe(false);
  },
);

test.for([
  "http://127.1",
  "http://2130706433",
  "http://0x7f.0.0.1",
  "http://[::ffff:127.0.0.1]",
  "http://LOCALHOST.",
  "http://a.localhost",
  "http://hooks.test@10.0.0.1",
  "http://[::1]:80",
])("%s is refused without a lookup", (url) => {
  expect(new AddressPolicy().refuses(hostOf(url))).toBe(true);
});

test("a list opens its addresses, ranges and names, and no others", () => {
  const policy = new AddressPolicy({ allow: ["127.0.0.1", "10.1.0.0/16", "fd00::/8", "In.test"] });
  const allowed = (...addresses) => addresses.map((one) => policy.allows("hooks.test", one));
  expect(allowed("127.0.0.1", "10.1.9.9", "fd00::5")).toEqual([true, true, true]);
  expect(allowed("127.0.0.2", "10.2.0.1", "fc00::5")).toEqual([false, false, false]);
  expect(policy.allows("in.test.", "192.168.0.1")).toBe(true);
  expect(policy.allows("evil.in.test", "192.168.0.1")).toBe(false);
  expect(policy.refuses("localhost")).toBe(false);
});

test("without public addresses, a name that is not listed is not looked up", () => {
  const policy = new AddressPolicy({ allow: ["in.test"], public: false });
  expect([policy.looksUp("in.test"), policy.looksUp("out.test")]).toEqual([true, false]);
});

test.for(["http://in.test", "127.0.0.1:80", "10.0.0.0/33", "10.0.0", "*.test", ""])(
  "%j is no entry",
  (entry) => expect(pushPolicySchema.safeParse({ allow: [entry] }).success).toBe(false),
);
