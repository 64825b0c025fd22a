/** Names come from files and from users, and must not drive a terminal. */

/** Control characters other than newline and tab, and those that reorder or break a line. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out the characters that a terminal would act on. Valid JSON stays valid, and equal. */
export function escapeText(text: string): string {
  return text.replace(UNSAFE, escaped);
}

/** As `escapeText`, for a name that must stay on its line. */
export function escapeLine(text: string): string {
  return escapeText(text).replace(/[\n\t]/g, escaped);
}
