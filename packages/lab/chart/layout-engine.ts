/** The page's build puts this in place of `elk.bundled.js`, so that a layout never holds up a step. */
import Engine, { type ELK, type ElkNode } from 'elkjs/lib/elk-api.js';
import workerUrl from 'elkjs/lib/elk-worker.min.js?url';

export default class WorkerEngine {
  readonly #worker = new Worker(workerUrl);
  // elkjs is CommonJS, but its types describe an ES module.
  readonly #elk = new (Engine as unknown as new (options: object) => ELK)({
    workerFactory: () => this.#worker,
  });
  readonly #waiting = new Set<(error: Error) => void>();
  #failure: Error | undefined;

  constructor() {
    this.#worker.onerror = () => {
      this.#failure = new Error('The layout engine could not be loaded.');
      for (const reject of this.#waiting) reject(this.#failure);
    };
  }

  layout(graph: ElkNode): Promise<ElkNode> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#waiting.add(reject);
      void this.#elk
        .layout(graph)
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }
}
