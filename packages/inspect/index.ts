export { INSPECTOR_OPTIONS, type Inspector } from './inspector.js';
export { inspectorObserver, type InspectorNames } from './observer.js';
