/* global document, fetch */
const root = document.getElementById('root');

fetch('nights.json')
  .then((response) => response.json())
  .then((nights) => {
    root.innerHTML = '<main><h1>Trap diary</h1></main><button class="more">Earlier</button>';
    const button = root.querySelector('button');
    button.onclick = () => {
      root.firstChild.appendChild(document.createElement('p')).textContent = nights.shift();
      if (nights.length === 0) button.remove();
    };
    button.click();
  });
