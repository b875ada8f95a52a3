/** Raised text as Unicode's superscripts, if it is a number or a list of numbers. */
export function superscriptOf(text: string): string | undefined {
  if (!/^[\d+−–, ()-]+$/.test(text)) return undefined;
  return text.replace(/[^, ]/g, (sign) => '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾'['0123456789+−–-()'.indexOf(sign)]!);
}

/** Lowered text as Unicode's subscripts, if it is a whole number. */
export function subscriptOf(text: string): string | undefined {
  return /^\d+$/.test(text) ? text.replace(/\d/g, (digit) => '₀₁₂₃₄₅₆₇₈₉'[Number(digit)]!) : undefined;
}
