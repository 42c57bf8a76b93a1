import type { Inbox, Transport } from './transport.js';
import { Turn } from '../next-tick.js';

export interface MemoryTransport extends Transport {
  /** Loses every frame between these nodes and the rest, until `heal` or the next `partition`. */
  partition(ids: readonly string[]): void;
  heal(): void;
}

/** A network inside one thread, for tests and demos. Nodes meet if they are given the same one. */
export function memory(): MemoryTransport {
  const stations = new Set<{ id: string; inbox: Inbox }>();
  const inFlight: { from: string; to: string; frame: string }[] = [];
  let cutOff = new Set<string>();
  const delivery = new Turn(() => {
    for (const { from, to, frame } of inFlight.splice(0)) {
      if (cutOff.has(from) !== cutOff.has(to)) continue;
      for (const { id, inbox } of stations) if (id === to) inbox.receive(frame);
    }
  });
  return {
    partition: (ids) => void (cutOff = new Set(ids)),
    heal: () => cutOff.clear(),
    connect(id, inbox) {
      const station = { id, inbox };
      stations.add(station);
      return {
        send(to, frame) {
          inFlight.push({ from: id, to, frame });
          delivery.request();
        },
        close() {
          stations.delete(station);
          if (stations.size > 0) return;
          inFlight.length = 0;
          delivery.stop();
        },
      };
    },
  };
}
