/** The entry point `quorate/core`. */
export * from './core/index.js';
export * from './semantics/index.js';
