/** Runtimes cut or hide a result of much over 10 KB. This leaves room for a sentence before it. */
export const MAX_DATA_BYTES = 9000;

/** As much text as is worth reading for one result. */
export const PAGE_BYTES = 8000;

export const fits = (data: object): boolean => Buffer.byteLength(JSON.stringify(data)) <= MAX_DATA_BYTES;

/** The result for the largest size, from `least` to `most`, that fits. Results must grow with the size. */
export function largestThatFits<Data extends object>(least: number, most: number, build: (size: number) => Data): Data {
  const whole = build(most);
  if (fits(whole)) return whole;
  let [low, high] = [least, most];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (fits(build(middle))) low = middle;
    else high = middle;
  }
  return build(low);
}

/** The rows for as many items from `offset` on as fit, and always for one. */
export function pageThatFits<Item, Row>(items: Item[], toRow: (item: Item) => Row, offset = 0) {
  const rows: Row[] = [];
  for (const item of items.slice(offset)) {
    const row = toRow(item);
    if (rows.length > 0 && !fits([...rows, row])) return { rows, nextOffset: offset + rows.length };
    rows.push(row);
  }
  return { rows, nextOffset: undefined };
}

/** The result for as much of the page's text as fits, with the cursor for the rest. */
export function textThatFits<Data extends object>(
  page: { data: Buffer; cursorAfter(bytes: number): string | undefined },
  build: (text: string) => Data,
) {
  return largestThatFits(1, page.data.length, (most) => {
    const bytes = page.cursorAfter(most) === undefined ? most : wholeCharacters(page.data, most);
    return { ...build(page.data.toString("utf8", 0, bytes)), nextCursor: page.cursorAfter(bytes) };
  });
}

/** The longest start of `data`, up to `most` bytes, that does not end inside a UTF-8 sequence. */
function wholeCharacters(data: Buffer, most: number): number {
  const tail = data.toString("latin1", Math.max(0, most - 4), most);
  return most - (/[\xc0-\xff][\x80-\xbf]*$/.exec(tail)?.[0].length ?? 0) || most;
}
