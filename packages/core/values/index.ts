// stored.ts is left out, so that a deployed node does not load devalue.
export { ObjectGraph, replaceIn } from './copy.js';
export { identityOf, KeyWriter, valueKey, type KeyOptions } from './key.js';
export { contentsOf, isObject, valueKind } from './kinds.js';
export { toShown, toText } from './show.js';
