import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

// No test replaces these, unlike `Date` or `setTimeout`.
const BUILT_INS =
  'Array, Boolean, Error, Float64Array, Int32Array, JSON, Map, Math, Number, Object, Proxy, Reflect, Set, String, Symbol, Uint8Array, Uint32Array, WeakMap, WeakSet';

/** In Jest's sandbox each read of a global is a call into Node. Constants of the same names are not. */
export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }
}
