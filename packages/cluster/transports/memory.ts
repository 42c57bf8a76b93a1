import { isCut } from '../../semantics/environment/network.js';
import type { Partition } from '../../semantics/index.js';
import { NextTick } from '../next-tick.js';
import type { Inbox, Register, Transport } from './transport.js';

export interface MemoryTransport extends Transport {
  /**
   * Cuts these nodes off from the rest and from the register, until `heal` or the next
   * `partition`. They still hear each other.
   */
  partition(ids: readonly string[]): void;
  heal(): void;
}

interface Endpoint {
  readonly node: string;
  readonly inbox: Inbox;
  /** Called when it has closed. */
  readonly watchers: Set<() => void>;
}

/** A network inside one thread, for tests and demos. Nodes meet if they are given the same one. */
export function memory(): MemoryTransport {
  const endpoints = new Map<string, Set<Endpoint>>();
  const pending: (() => void)[] = [];
  const delivery = new NextTick(() => {
    for (const deliver of pending.splice(0)) deliver();
  });
  let partitions: Partition<string>[] = [];
  const isCutOff = (node: string): boolean => partitions.some(({ side }) => side.has(node));
  let value: string | undefined;

  function later(work: () => void): void {
    pending.push(work);
    delivery.request();
  }

  function registerOf(node: string): Register {
    const read = async (): Promise<string | undefined> => {
      if (isCutOff(node)) throw new Error('the register is out of reach');
      return value;
    };
    return {
      read,
      compareAndSet(expected, next) {
        if (!isCutOff(node) && value === expected) value = next;
        return read();
      },
    };
  }

  function watch(id: string, ended: () => void): () => void {
    const watched = [...(endpoints.get(id) ?? [])];
    let watching = true;
    const check = (): void => {
      if (!watching || watched.some((endpoint) => endpoints.get(id)?.has(endpoint))) return;
      watching = false;
      ended();
    };
    for (const { watchers } of watched) watchers.add(check);
    if (watched.length === 0) later(check);
    return () => {
      watching = false;
      for (const { watchers } of watched) watchers.delete(check);
    };
  }

  return {
    partition: (ids) => void (partitions = [{ side: new Set(ids) }]),
    heal: () => void (partitions = []),
    connect(id, inbox, node = id) {
      const endpoint: Endpoint = { node, inbox, watchers: new Set() };
      endpoints.set(id, (endpoints.get(id) ?? new Set<Endpoint>()).add(endpoint));
      return {
        register: registerOf(node),
        watch,
        send: (to, frame) =>
          later(() => {
            for (const each of endpoints.get(to) ?? []) {
              if (!isCut(partitions, node, each.node)) each.inbox.receive(frame);
            }
          }),
        close() {
          if (!endpoints.get(id)?.delete(endpoint)) return;
          if (endpoints.get(id)!.size === 0) endpoints.delete(id);
          for (const watcher of endpoint.watchers) later(watcher);
          if (endpoints.size > 0) return;
          pending.length = 0;
          delivery.stop();
        },
      };
    },
  };
}
