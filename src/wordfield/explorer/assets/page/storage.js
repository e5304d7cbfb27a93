// What the browser keeps between visits. A sandboxed frame or a private window may keep nothing.

/**
 * Read a value, or with `value` write it.
 * @param {"localStorage" | "sessionStorage"} place @param {string} name @param {string} [value]
 */
export function kept(place, name, value) {
  try {
    if (value !== undefined) window[place].setItem(`wordfield-${name}`, value);
    return window[place].getItem(`wordfield-${name}`) ?? "";
  } catch {
    return value ?? "";
  }
}
