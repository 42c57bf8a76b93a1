export { readDocument, type Document } from './document.js';
export { LIMITS } from './limits.js';
