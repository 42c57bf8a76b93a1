/** Tells JSON values apart as `JSON.stringify` would, without building the text. */

const mix = (hash: number, word: number): number => {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
};

const TAG = { end: 0x51ed, array: 0x2c1b, object: 0x7a3d } as const;

function hashText(text: string, seed: number): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return mix(hash, text.length);
}

/** Equal for values that are `sameContents`. */
export function hashContents(value: unknown, seed = 1): number {
  if (typeof value === 'number' && (value | 0) === value) return mix(seed + 1, value);
  if (typeof value !== 'object' || value === null) return hashText(String(value), seed);
  let hash: number;
  if (Array.isArray(value)) {
    hash = mix(seed, TAG.array);
    for (let at = 0; at < value.length; at++) hash = hashContents(value[at], hash);
  } else {
    hash = mix(seed, TAG.object);
    for (const key in value) {
      const field = (value as Fields)[key];
      if (field !== undefined) hash = hashContents(field, hashText(key, hash));
    }
  }
  return mix(hash, TAG.end);
}

type Fields = Record<string, unknown>;

/** The order of keys counts, because a machine can see it. */
export function sameContents(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    for (let at = 0; at < a.length; at++) if (!sameContents(a[at], b[at])) return false;
    return true;
  }
  const keys = Object.keys(b);
  let at = 0;
  for (const key in a) {
    const field = (a as Fields)[key];
    if (field === undefined) continue;
    while (keys[at] !== key && at < keys.length && (b as Fields)[keys[at]] === undefined) at++;
    if (keys[at++] !== key || !sameContents(field, (b as Fields)[key])) return false;
  }
  while (at < keys.length) if ((b as Fields)[keys[at++]] !== undefined) return false;
  return true;
}
