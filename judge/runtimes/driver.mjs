// Runs one test of a frozen suite: a function that one of its files exports.
//
// The arguments are the suite's files, and then the test's name. Only a test that
// ran to its end is answered with the token from standard input.
import { readFileSync, writeSync } from "node:fs";
import { pathToFileURL } from "node:url";

/** @type {string[]} */
const paths = process.argv.slice(2, -1);
/** @type {string} */
const test = process.argv.at(-1);
/** @type {string} */
const answer = `\npass ${readFileSync(0, "utf8").trim()}\n`;

/** @type {Array<() => unknown>} */
const found = [];
for (const path of paths) {
  const module = await import(pathToFileURL(path).href);
  const exported = { ...module.default, ...module };
  if (Object.hasOwn(exported, test) && typeof exported[test] === "function") {
    found.push(exported[test]);
  }
}
if (found.length === 0) {
  throw new Error(`the suite exports no test called ${test}`);
}
for (const run of found) {
  await run();
}
writeSync(1, answer);
