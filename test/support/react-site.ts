/** A React application with client routing. Each page has a JSON request, a picture and a paragraph that comes late. */
import { build } from 'esbuild';
import { json, script } from './rendering.ts';
import { NOT_FOUND, type Handler } from './server.ts';

const SOURCE = `
  import { useEffect, useState } from 'react';
  import { createRoot } from 'react-dom/client';
  import { BrowserRouter, Link, Route, Routes, useParams } from 'react-router';

  function Moth() {
    const { id } = useParams();
    const [moth, setMoth] = useState();
    const [isLate, setLate] = useState(false);
    useEffect(() => {
      fetch('/api/' + id).then((response) => response.json()).then(setMoth);
      setTimeout(() => setLate(true), 1500);
    }, [id]);
    if (!moth) return <p>Loading…</p>;
    return <>
      <nav>{moth.related.map((other) => <Link key={other} to={'/moths/' + other}>Moth {other}</Link>)}</nav>
      <article>
        <h1>{moth.name}</h1>
        <img src={'/pictures/' + id} />
        {moth.paragraphs.map((text, index) => <p key={index}>{text}</p>)}
        {isLate && <p className="late">It was last seen at dusk.</p>}
      </article>
    </>;
  }
  createRoot(document.getElementById('root')).render(
    <BrowserRouter><Routes><Route path="/moths/:id" element={<Moth />} /></Routes></BrowserRouter>,
  );`;
const SHELL = '<!doctype html><title>Moths</title><div id="root"></div><script defer src="/app.js"></script>';

/** The pages are /moths/0 and those below `size`. React is taken from the node_modules in `folder`. */
export async function reactSite(folder: string, size: number): Promise<Handler> {
  const { outputFiles } = await build({
    stdin: { contents: SOURCE, loader: 'jsx', resolveDir: folder },
    jsx: 'automatic',
    bundle: true,
    minify: true,
    write: false,
  });
  const app = script(outputFiles[0]!.text);
  return ({ url }) => {
    const [, kind, id] = url!.split('/');
    if (kind === 'app.js') return { ...app, headers: { ...app.headers, 'cache-control': 'max-age=3600' } };
    if (kind === 'moths') return SHELL;
    if (kind !== 'api') return NOT_FOUND;
    return json({
      name: `Moth ${id}`,
      paragraphs: Array(8).fill(
        `Moth number ${id} lives in damp meadows, and its larva feeds on nettles and docks.`,
      ),
      related: Array.from({ length: 10 }, (_, n) => 10 * Number(id) + n + 1).filter((other) => other < size),
    });
  };
}
