const EXTEND = "[\\p{M}\\p{Grapheme_Extend}\\p{Emoji_Modifier}\u0e33\u0eb3\u1160-\u11ff]";
const EMOJI = "\\p{Extended_Pictographic}";
const BASE = `\\p{Regional_Indicator}{2}|${EMOJI}(?:${EXTEND}*\u200d${EMOJI})*|[^]`;
/** What a reader takes for one character. Older browsers lack `Intl.Segmenter`. */
const GRAPHEME = new RegExp(`\r\n|(?:${BASE})(?:${EXTEND}|\u200d)*`, "gu");

/** For each offset, the first one from there on that is inside no grapheme. @param {string} text */
export function boundaries(text) {
  const onward = [0];
  for (const grapheme of text.match(GRAPHEME) ?? []) {
    const end = onward.length - 1 + [...grapheme].length;
    while (onward.length <= end) onward.push(end);
  }
  return onward;
}
