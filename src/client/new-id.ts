/** A random UUID. Browsers withhold `crypto.randomUUID` from a page that another machine serves over plain HTTP. */
export function newId(): string {
  const digits = [...crypto.getRandomValues(new Uint8Array(32))].map((byte, index) =>
    (index === 12 ? 4 : index === 16 ? 8 + (byte % 4) : byte % 16).toString(16),
  );
  return digits.join("").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
