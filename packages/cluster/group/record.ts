/** The text that an open group keeps in its transport's register. */
import type { LeaseRecord } from '../../../machines/election/register/register.js';
import type { Id } from '../../core/index.js';
import { isCount } from '../wire/frame.js';

export interface Stored {
  /** Absent if the register is empty, or holds something that this version cannot read. */
  record?: LeaseRecord;
  /** The writer's configuration and lease. */
  config?: string;
  leaseMs?: number;
  /** What the application calls the holder. */
  name?: string;
  /** Nodes that have left for certain, on a transport that cannot tell. */
  ended: Id[];
}

const isList = (value: unknown): value is Id[] => Array.isArray(value) && value.every(isCount);

const isRecord = (value: LeaseRecord | undefined): boolean =>
  [value?.term, value?.round, value?.holder, value?.highest].every(isCount) &&
  (value!.roster === null || isList(value!.roster));

export function readStored(text: string | undefined): Stored {
  try {
    const { record, config, leaseMs, name, ended } = JSON.parse(text ?? '{}') as Stored;
    return {
      record: isRecord(record) ? record : undefined,
      config: typeof config === 'string' ? config : undefined,
      leaseMs: isCount(leaseMs) ? leaseMs : undefined,
      name: typeof name === 'string' ? name : undefined,
      ended: isList(ended) ? ended : [],
    };
  } catch {
    return { ended: [] };
  }
}

export const namesNode = ({ holder, roster }: LeaseRecord, id: Id): boolean =>
  holder === id || (roster?.includes(id) ?? false);
