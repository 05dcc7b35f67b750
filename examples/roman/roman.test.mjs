// This file is laid over the service's own, so it imports them as its neighbours.
import assert from "node:assert/strict";
import { roman } from "./roman.mjs";

export function adds() {
  assert.equal(roman(2027), "MMXXVII");
}

export function subtracts() {
  assert.equal(roman(1994), "MCMXCIV");
}

export function refusesZero() {
  assert.throws(() => roman(0), RangeError);
}
