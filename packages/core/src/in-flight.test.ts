import * as fc from "fast-check";
import { expect, test } from "vitest";
import { InFlight, InFlightMap } from "./in-flight.js";

const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(7)), { maxLength: 60 });

test("the map holds what a Map would, in the same order", () => {
  const check = fc.property(steps, (all) => {
    const ours = new InFlightMap();
    const theirs = new Map();
    for (const [step, [adds, key]] of all.entries()) {
      if (adds) for (const map of [ours, theirs]) map.set(key, { step });
      else {
        expect(ours.take(key)).toEqual(theirs.get(key));
        theirs.delete(key);
      }
      expect([ours.size, ours.has(key), ours.get(key), ours.keys(), ours.values()]).toEqual([
        theirs.size,
        theirs.has(key),
        theirs.get(key),
        [...theirs.keys()],
        [...theirs.values()],
      ]);
    }
  });
  fc.assert(check, { seed: 1 });
});

test("a removal takes out its own value, once, however often it is called", () => {
  const check = fc.property(steps, (all) => {
    const ours = new InFlight();
    const theirs = new Set();
    const added = [];
    for (const [step, [adds, index]] of all.entries()) {
      const value = { step };
      if (adds) added.push({ value, remove: ours.add(value), _: theirs.add(value) });
      else {
        added[index]?.remove();
        theirs.delete(added[index]?.value);
      }
      expect(ours.values().sort((a, b) => a.step - b.step)).toEqual([...theirs]);
      expect(ours.size).toBe(theirs.size);
    }
  });
  fc.assert(check, { seed: 1 });
});
