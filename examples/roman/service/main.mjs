import { readFileSync } from "node:fs";
import { roman } from "./roman.mjs";

console.log(roman(Number(readFileSync(0, "utf8"))));
