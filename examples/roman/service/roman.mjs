const NUMERALS = { M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 };

/**
 * @param {number} number
 * @returns {string}
 */
export function roman(number) {
  if (!Number.isInteger(number) || number < 1 || number > 3999) {
    throw new RangeError("expected a whole number from 1 to 3999");
  }
  let text = "";
  for (const [numeral, value] of Object.entries(NUMERALS)) {
    text += numeral.repeat(Math.floor(number / value));
    number %= value;
  }
  return text;
}
