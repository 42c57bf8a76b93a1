// Stands in for the hosted inspector: the real receiver, and a list of what it is sent.
import { createBrowserReceiver } from '@statelyai/inspect';

globalThis.received = [];
createBrowserReceiver().subscribe((event) => globalThis.received.push(event));
