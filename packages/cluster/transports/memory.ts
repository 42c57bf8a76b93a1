import { isCut, type Partition } from '../../semantics/index.js';
import type { Inbox, Transport } from './transport.js';
import { NextTick } from '../next-tick.js';

export interface MemoryTransport extends Transport {
  /** Loses every frame between these nodes and the rest, until `heal` or the next `partition`. */
  partition(ids: readonly string[]): void;
  heal(): void;
}

/** A network inside one thread, for tests and demos. Nodes meet if they are given the same one. */
export function memory(): MemoryTransport {
  const endpoints = new Set<{ id: string; inbox: Inbox }>();
  const inFlight: { from: string; to: string; frame: string }[] = [];
  let partitions: Partition<string>[] = [];
  const delivery = new NextTick(() => {
    for (const { from, to, frame } of inFlight.splice(0)) {
      if (isCut(partitions, from, to)) continue;
      for (const { id, inbox } of endpoints) if (id === to) inbox.receive(frame);
    }
  });
  return {
    partition: (ids) => void (partitions = [{ side: new Set(ids) }]),
    heal: () => void (partitions = []),
    connect(id, inbox) {
      const endpoint = { id, inbox };
      endpoints.add(endpoint);
      return {
        send(to, frame) {
          inFlight.push({ from: id, to, frame });
          delivery.request();
        },
        close() {
          endpoints.delete(endpoint);
          if (endpoints.size > 0) return;
          inFlight.length = 0;
          delivery.stop();
        },
      };
    },
  };
}
