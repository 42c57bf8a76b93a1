import { Layers, type Layer } from '../search/layers.js';
import { Trail, type TrailChunk } from '../search/trail.js';
import { ASLEEP, PARENT, PROGRESS, STATE, type Exchange } from './exchange.js';
import { Replica, type Knowledge } from './replica.js';

/** A thread stops for the round when it has no more room than this. */
const ROOM_MIN = 64;

/** What every thread does in one round. */
export interface Order extends Knowledge {
  round: number;
  /** The progress of the layer that is being searched. */
  progress: number;
  /** All that has reached that layer so far is its next level. */
  startsLevel: boolean;
  /** The most states that it may take. */
  quota: number;
}

export interface Report {
  /** What it has expanded and deferred in this round. */
  states: number;
  transitions: number;
  deferred: number;
  /** How many states of the level it has left. */
  left: number;
  /** The progress of its next layer. */
  next: number;
  /** How much memory it has taken or given back since its last report. */
  bytes: number;
  /** The chunks of the trail that it has begun since then. */
  chunks: TrailChunk[];
}

/** The states that one thread owns. */
export class Shard {
  private readonly layers: Layers;
  private readonly replica: Replica;
  private readonly trail: Trail;
  private readonly state: Int32Array;
  private done = 0;
  private levelEnd = 0;
  private bytes = 0;

  constructor(private readonly exchange: Exchange) {
    const budget = { chargeArrays: (bytes: number) => void (this.bytes += bytes) };
    this.layers = new Layers(exchange.width, budget);
    this.replica = new Replica(exchange.width, budget);
    this.trail = new Trail(budget, exchange.chunks);
    this.state = new Int32Array(exchange.width);
  }

  obey(order: Order): Report {
    const { exchange, layers } = this;
    this.replica.learn(order);
    for (let from = 0; from < exchange.threads; from++)
      this.receive(exchange.read(order.round - 1, from, exchange.thread));
    const layer = layers.at(order.progress);
    if (layer !== layers.current) {
      layers.advance();
      this.done = this.levelEnd = 0;
    }
    if (order.startsLevel) this.levelEnd = layer.states.size;
    exchange.begin(order.round);
    const report = this.expand(layer, Math.min(this.levelEnd, this.done + order.quota));
    this.bytes = 0;
    return report;
  }

  /**
   * One thread keeps the sleep set that a state first comes with. Here the order of arrival is chance,
   * so a move sleeps only if it does in all of them, and thus in the one that would have been first.
   */
  private receive(records: Int32Array): void {
    const { recordWords } = this.exchange;
    let layer: Layer | undefined;
    for (let at = 0; at < records.length; at += recordWords) {
      const progress = records[at + PROGRESS];
      if (layer?.progress !== progress) layer = this.layers.at(progress);
      const index = layer.reach(records, at + STATE, records[at + ASLEEP], records[at + PARENT]);
      if (layer !== this.layers.current || index >= this.levelEnd)
        layer.sleeps.values[index] &= records[at + ASLEEP];
    }
  }

  private expand({ progress, states, sleeps, parents }: Layer, end: number): Report {
    const { exchange, replica, state } = this;
    const first = this.done;
    let [transitions, deferred] = [0, 0];
    for (; this.done < end && exchange.room > ROOM_MIN; this.done++) {
      const asleep = sleeps.values[this.done];
      const successors = replica.expand(states.read(this.done, state), asleep);
      if (successors && successors.count <= exchange.room) {
        const id = this.trail.add(parents.values[this.done], state);
        for (let move = 0; move < successors.count; move++)
          exchange.sendSuccessor(progress, id, successors, move);
        transitions += successors.count;
      } else {
        exchange.sendTo(exchange.deferred, progress, asleep, parents.values[this.done], state, 0);
        deferred++;
      }
    }
    return {
      states: this.done - first - deferred,
      transitions,
      deferred,
      left: this.levelEnd - this.done,
      next: this.layers.next,
      bytes: this.bytes,
      chunks: this.trail.fresh.splice(0),
    };
  }
}
