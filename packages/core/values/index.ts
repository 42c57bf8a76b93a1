export { ObjectGraph, replaceIn } from './copy.js';
export { identityOf, KeyWriter, valueKey, type KeyOptions } from './key.js';
export { contentsOf, isObject, valueKind } from './kinds.js';
export { toShown, toText } from './show.js';
export { fromStored, isStoredAs, showValue, storedEvent, toStored } from './stored.js';
