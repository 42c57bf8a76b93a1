import { Host as KernelHost } from '../semantics/host/host.js';
import { LeftOut } from '../semantics/host/left-out.js';
import { SOURCE_READER } from '../semantics/source/reader.js';

/** One step of one machine. Without `post`, it calls the same custom actions as a simulation does. */
export class Host extends KernelHost {
  constructor(...[machine, input, rules = {}, post]: ConstructorParameters<typeof KernelHost>) {
    const leftOut = rules.leftOut?.reader
      ? rules.leftOut
      : new LeftOut(rules.leftOut?.algorithm, SOURCE_READER);
    super(machine, input, { ...rules, leftOut }, post);
  }
}
