/* global document, location */
// Every tab can send, but only the leader has a WebSocket. When it closes, another tab opens one.
import { broadcastChannel, join } from 'quorate/cluster';

const node = await join({ transport: broadcastChannel('shared-socket') });
const incoming = new BroadcastChannel('shared-socket-messages');
let opening;

function show(text) {
  document
    .querySelector('ol')
    .append(Object.assign(document.createElement('li'), { textContent: text }));
}

node.whileLeader(({ signal }) => {
  const socket = new WebSocket(`ws://${location.host}`);
  opening = new Promise((resolve, reject) => {
    socket.onopen = () => resolve(socket);
    socket.onerror = () => reject(new Error('The server is not there.'));
  });
  socket.onmessage = ({ data }) => {
    show(data);
    incoming.postMessage(data);
  };
  signal.addEventListener('abort', () => socket.close());
});
node.handle('send', async (text) => (await opening).send(text));

incoming.onmessage = ({ data }) => show(data);
node.subscribe(({ leader }) => {
  const owner = leader === node.id ? 'This tab' : leader ? 'Another tab' : 'No tab';
  document.querySelector('h1').textContent = `${owner} has the WebSocket`;
});
document.querySelector('form').onsubmit = (event) => {
  event.preventDefault();
  node.call('send', document.querySelector('input').value).catch((error) => show(error.message));
};
