// Arrays travel inside JSON as {dtype, base64}, little-endian; rounded ones add {low, step}.

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayLike<number>>} */
const TYPES = {
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
};

/** @param {string} base64 */
export function toBytes(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {{dtype: string, base64: string, low?: number, step?: number}} packed */
function unpack({ dtype, base64, low = 0, step }) {
  const array = new TYPES[dtype](toBytes(base64).buffer);
  return step ? Float32Array.from(array, (steps) => low + step * steps) : array;
}

/** @param {string} json */
export const parse = (json) =>
  JSON.parse(json, (_, value) => (value?.dtype ? unpack(value) : value));
