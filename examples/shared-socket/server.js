// Serves page.js, and an echo server that says how many WebSockets it has. Open it in a few tabs.
//
//     node examples/shared-socket/server.js
import { createServer } from 'node:http';
import { buildSync } from 'esbuild';
import { WebSocketServer } from 'ws';

const PAGE = `<!doctype html>
<title>One WebSocket for all tabs</title>
<body style="font: 18px/1.6 system-ui; max-width: 32em; margin: 3em auto">
<h1>Joining</h1>
<form>
  <input aria-label="Message" value="hello" style="font: inherit">
  <button style="font: inherit">Send</button>
</form>
<ol></ol>
<a href="/" target="_blank">Open another tab</a>
<script type="module" src="/page.js"></script>`;

const entryPoints = [`${import.meta.dirname}/page.js`];
const [script] = buildSync({ entryPoints, bundle: true, format: 'esm', write: false }).outputFiles;

const server = createServer(({ url }, response) => {
  const isScript = url === '/page.js';
  response.setHeader('content-type', isScript ? 'text/javascript' : 'text/html');
  response.end(isScript ? script.text : PAGE);
});
const sockets = new WebSocketServer({ server }).on('connection', (socket) => {
  socket.on('message', (text) => socket.send(`${text} (open sockets: ${sockets.clients.size})`));
});
server.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}/`));
