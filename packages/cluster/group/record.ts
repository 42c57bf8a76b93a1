/** The text that an open group keeps in its transport's register. */
import type { Id } from '../../core/index.js';
import { isCount } from '../wire/frame.js';

/** The value of the register in the chart. */
export type ElectionRecord = {
  term: number;
  round: number;
  /** 0 while the lead is vacant. */
  holder: Id;
  highest: number;
  roster: Id[] | null;
  reluctant: boolean;
};

export interface Stored {
  /** Absent if the register is empty, or holds something that this version cannot read. */
  record?: ElectionRecord;
  /** The writer's configuration and lease. */
  config?: string;
  leaseMs?: number;
  /** What the application calls the holder. */
  name?: string;
  /** Nodes that have left for certain, on a transport that cannot tell. */
  ended: Id[];
}

export const NO_RECORD: ElectionRecord = {
  term: 0,
  round: 0,
  holder: 0,
  highest: 0,
  roster: null,
  reluctant: false,
};

const isList = (value: unknown): value is Id[] => Array.isArray(value) && value.every(isCount);

const isRecord = (value: ElectionRecord | undefined): boolean =>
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

export const namesNode = ({ holder, roster }: ElectionRecord, id: Id): boolean =>
  holder === id || (roster?.includes(id) ?? false);
