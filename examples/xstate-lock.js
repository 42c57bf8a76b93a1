// Two editors, each an ordinary XState actor, take turns at one document.
//
//     node examples/xstate-lock.js
import { fromLock, join, memory } from 'quorate/cluster';
import { createActor, log, setup, toPromise } from 'xstate';

const editorOn = (node) =>
  setup({ actors: { documentLock: fromLock(node, 'document') } }).createMachine({
    initial: 'open',
    states: {
      // The lock is asked for on entering this state, and released on leaving it.
      open: {
        invoke: { src: 'documentLock', onError: 'closed' },
        initial: 'waiting',
        states: {
          waiting: { on: { 'lock.granted': 'editing' } },
          editing: {
            entry: log(`${node.id} edits`),
            after: { 100: { actions: log(`${node.id} saves`), target: '#closed' } },
          },
        },
        // Drop the work, and ask again.
        on: { 'lock.lost': { target: 'open', reenter: true } },
      },
      closed: { id: 'closed', type: 'final' },
    },
  });

const members = ['ann', 'bob'];
const transport = memory();
const nodes = await Promise.all(members.map((id) => join({ id, members, transport })));
await Promise.all(nodes.map((node) => toPromise(createActor(editorOn(node)).start())));
await Promise.all(nodes.map((node) => node.leave()));
