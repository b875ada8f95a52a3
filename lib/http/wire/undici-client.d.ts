/** The one class that we use: the whole of undici takes several times as long to load. */
declare module 'undici/lib/dispatcher/client.js' {
  import { Client } from 'undici';
  export default Client;
}
