/** What a page's address, its template's classes and its headline say of its kind. */
import { unescape } from 'node:querystring';

const anyOf = (words: string): string =>
  `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', '[ _-]?')})`;

const GROUP =
  anyOf(`tags? tagged labels? categor(?:y|ies|ias?|ie|ía|ías) catégories? kategori(?:e|en|a|er)? categorie[eë]n
  rubri(?:k|ka|que|ques) schlagworte? etiquetas? étiquettes? etiquettes? mots?_cl[eé]s? taxonomy/term authors? autor(?:es|en|e)? auteurs?
  категория рубрика тег метка カテゴリー? タグ 分类 分類 标签 분류 تصنيف`);
const DATE = String.raw`(?:19|20)\d\d(?:[/_-]\d\d?){0,2}`;
const END = String.raw`(?:/(?:index)?)?(?:\.\w{3,4})?$`;
const PAGER = /\/(?:page|seite|pagina|página|strona)[/:-]?\d+(?:\/|\.html?)?$/;
const GROUP_PATH = new RegExp(`/${GROUP}(?:[/:][^/]+)?${END}|/(?:${DATE}|archives?|archiv|archivo)${END}`);
const GROUP_QUERY = new RegExp(
  `[?&](?:(?:cat|paged|${GROUP})(?:_?(?:id|name))?=[^&]|m=(?:19|20)\\d\\d|\\w+=${GROUP}:)`,
);
/** An address such as `?cat=3&id=17` is that of an item in the group. */
const ITEM_QUERY = /[?&](?:p|t|id|\w*(?:post|article|entry|item|story|news|product|topic|thread)_?(?:id)?)=/;

export interface Address {
  host: string;
  /** Decoded and in lower case, as is the query. */
  path: string;
  query: string;
  parameters: [string, string][];
}

export function addressOf(url: string): Address {
  const { host = '', pathname = '', search = '' } = URL.parse(url) ?? {};
  const readable = (part: string): string => unescape(part.slice(0, 500)).toLowerCase();
  return {
    host,
    path: readable(pathname),
    query: readable(search),
    parameters: search === '' ? [] : [...new URLSearchParams(search)],
  };
}

export function isHome({ path, query }: Address): boolean {
  return query === '' && /^\/(?:[a-z]{2}(?:-\w\w)?\/?)?(?:index\.\w+)?$/.test(path);
}

/** The address of a tag, a category, an author, a month or a further page of a list. */
export function isGroupAddress({ path, query }: Address): boolean {
  if (ITEM_QUERY.test(query)) return false;
  return PAGER.test(path) || GROUP_PATH.test(path) || GROUP_QUERY.test(query);
}

/** The address of one discussion, unlike that of a board, which lists them. */
export const THREAD_ADDRESS =
  /\/(?:threads?|topic|t|questions|comments|discussion|d)\/(?:[^/]+\/)?[^/]*\d|viewtopic|showthread|[?&](?:topic|tid)=/;
export const MANUAL_ADDRESS =
  /[/.](?:docs?|documentation|manual|reference|api|wiki|tutorials?|help|developers?)[/.]/;
export const BOARD_ADDRESS = /(?:\b|view)(?:forums?|boards?|forumdisplay)[/.=-]/;
/** A post in a forum is headed by a link to its writer, or to itself. */
export const WRITER_OR_POST =
  /\b(?:members?|memberlist|users?|profiles?|u)[/.?;=]|#(?:p|post|msg|pid|comment)[-_]?\d/;

/** A class of `<body>` that is one of these words, alone or marked as the name of a template. */
function templateNamed(words: string): RegExp {
  const marker = '(?:is|page|path|kind|type|layout|template|view|action|mode|ns)[-_]{1,2}';
  return new RegExp(`(?:^|\\s)(?:${marker})?${anyOf(words)}(?:[-_](?:template|page|view))?(?:\\s|$)`, 'i');
}

export const GROUP_TEMPLATE = templateNamed(
  'archives? category tag author taxonomy term list listing collection paged',
);
export const SINGLE_TEMPLATE = templateNamed('single single_post singular post article entry permalink item');
export const PRODUCT_TEMPLATE = templateNamed('product single_product product_detail');
export const TOOL_TEMPLATE = templateNamed(
  'search search_(?:no_)?results error_?404 404 not_found login edit history special',
);

const ACCOUNT =
  anyOf(`log_(?:in|on|out|off) sign_(?:in|on|up|out) register registration create_(?:an_)?account my_account
  (?:lost|forgot|reset)_(?:your_)?password password_reset anmelden anmeldung einloggen registrieren connexion se_connecter
  inscription iniciar_sesi[oó]n acceder acceso entrar accedi inloggen aanmelden zaloguj(?:_się)? logowanie logga_in
  přihlášení giriş вход войти регистрация ログイン 登录 登入 로그인`);
const SEARCH =
  anyOf(`search(?:_results?)? suche suchen suchergebnisse? recherche rechercher résultats_de_(?:la_)?recherche
  buscar b[uú]squeda resultados busca pesquisa pesquisar cerca ricerca risultati zoeken zoekresultaten szukaj wyniki sök
  hledat arama поиск результаты_поиска 検索(?:結果)? 搜索(?:结果)? 搜尋 검색`);
const CART = anyOf(
  '(?:shopping_|your_)?(?:cart|basket) checkout warenkorb panier carrito carrello koszyk корзина',
);
const MISSING =
  anyOf(`not_(?:be_)?found can.?t_be_found (?:does_not|doesn.t|no_longer)_exists? no_such_page nothing_found
  no_text_(?:in|on)_this_page (?:noch_)?keinen_text aucun_texte no_hay_texto
  (?:can.?t|couldn.?t|could_not|cannot)_find access_denied forbidden (?:internal_)?server_error service_unavailable
  an_error_(?:has_)?occurred nicht_gefunden existiert_nicht introuvable non_trouvée? n.existe_pas no_encontrad[ao]
  no_(?:existe|se_(?:ha_)?encontr[a-zó]+) não_(?:foi_)?encontrad[ao] non_trovat[ao] niet_gevonden nie_znaleziono hittades_inte
  nenalezena bulunamadı не_найден[ао]? 見つかりません(?:でした)? 未找到 不存在 找不到 찾을_수_없습니다`);
const ERROR = anyOf('error fehler erreur errore erro fout błąd ошибка エラー 错误 oops');
const PAGE =
  anyOf(`the this that a page file document content we you requested sorry was is it be http die diese seite wurde la cette
  página pagina strony sidan stránka sayfa страница ページ[がは]? お探しの 页面 頁面 페이지를`);

const wordIn = (words: string): RegExp => new RegExp(`(?<!\\p{L})${words}(?!\\p{L})`, 'iu');
export const ACCOUNT_WORD = wordIn(ACCOUNT);
export const SEARCH_WORD = wordIn(SEARCH);
/** A title that is nothing but the name of a tool. */
export const TOOL_NAME = new RegExp(`^(?:${ACCOUNT}|${SEARCH}|${CART})$`, 'iu');
export const TOOL_PATH = new RegExp(`[/:](?:\\w+[-_])??(?:${ACCOUNT}|${SEARCH}|${CART})${END}`, 'u');

export const PURCHASE = new RegExp(
  `^${anyOf(`add_to_(?:cart|bag|basket) buy_(?:it_)?now in_den_(?:warenkorb|einkaufswagen) ajouter_au_panier (?:añadir|agregar)_al_carrito
    adicionar_ao_carrinho aggiungi_al_carrello in_winkelwagen (?:dodaj_)?do_koszyka в_корзину カートに(?:入れる|追加) 加入购物车`)}`,
  'iu',
);

const ERROR_STATUS = /\b(?:40[134]|410|50[03])\b/;
const ERROR_WORDS = new RegExp(`${MISSING}|(?<![a-z])(?:${ERROR}|${PAGE})(?![a-z])|\\P{L}`, 'giu');

export const MISSING_PHRASE = new RegExp(MISSING, 'i');

/** "Oops! That page can't be found" is an error. "Moth not found since 1950" and "Fixing a 404" say more than that. */
export function isErrorMessage(text: string): boolean {
  return (
    text.length < 100 &&
    (ERROR_STATUS.test(text) || MISSING_PHRASE.test(text)) &&
    text.replace(ERROR_WORDS, '') === ''
  );
}
