/** A stretch of some content, which may reach past its end. */
export interface ByteWindow {
  start: number;
  length: number;
}

export const sliceOf = (data: Buffer, window?: ByteWindow): Buffer =>
  window ? data.subarray(window.start, window.start + window.length) : data;
