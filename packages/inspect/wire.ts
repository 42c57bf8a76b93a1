/** The shapes of `@statelyai/inspect`, spelled out so that our declarations compile without it. */
import type { AnyEventObject, Snapshot } from 'xstate';

type Body =
  | { type: '@xstate.event'; event: AnyEventObject; sourceId: string | undefined }
  | { type: '@xstate.snapshot'; event: AnyEventObject; snapshot: Snapshot<unknown> }
  | {
      type: '@xstate.actor';
      name: string;
      snapshot: { status?: Snapshot<unknown>['status']; context?: unknown; value?: unknown };
      definition: string | undefined;
      parentId: string | undefined;
    };

/** What the library calls a `StatelyInspectionEvent`. */
export type WireEvent = Body & {
  id: string;
  rootId: string;
  sessionId: string;
  createdAt: string;
  _version: string;
};

/** The part that we use of what the library's factories return. */
export interface LibraryInspector {
  adapter: { send(event: WireEvent): void };
  actor(actor: object | string, snapshot?: object): void;
  event(actor: string, event: AnyEventObject, info?: { source?: object | string }): void;
  snapshot(actor: string, snapshot: object, info?: { event?: AnyEventObject }): void;
}
