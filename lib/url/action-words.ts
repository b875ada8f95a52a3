/** The words by which addresses and anchors tell that a link acts, or shows another view of a page. */

/** A word list is compared in this form, so `Log out`, `log_out` and `[logOut]` are one word. */
export function squeezed(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{M}\p{N}]+/gu, '');
}

/**
 * - `logout` ends the session.
 * - `verb` acts, and is seldom the name of a page.
 * - `noun` may be a view or an action, and as well a section of a site: History, Print, Export.
 * - `phrase` is what only a control says.
 */
export type WordKind = 'logout' | 'verb' | 'noun' | 'phrase';

const WORDS: Record<WordKind, string> = {
  logout: `logout logoff signout signoff logmeout userlogout ausloggen abmelden déconnexion deconnexion sedéconnecter
    medéconnecter cerrarsesión cerrarsesion desconectar terminarsessão disconnetti uitloggen afmelden wyloguj
    wylogujsię odhlásit odhlásitse loggaut logud loggut kirjauduulos kijelentkezés çıkışyap выйти вийти ログアウト
    サインアウト 退出登录 登出 注销 로그아웃 تسجيلالخروج đăngxuất`,
  verb: `edit modify delete del destroy remove trash undelete undo revert rollback purge rename reply newreply newthread
    newtopic respond upvote downvote voteup votedown unvote unlike react unwatch unfollow unsubscribe add addtocart
    addtobasket addtobag addtowishlist addtocompare cartadd addwishlist findcomment buynow markread markpatrolled sendtofriend emailfriend tellafriend
    diff blame annotate revisions backlink backlinks whatlinkshere trackback printable printview printpage printthread
    bearbeiten löschen loeschen entfernen antworten zitieren drucken modifier éditer editer supprimer répondre repondre
    citer imprimer editar eliminar borrar excluir apagar responder citar imprimir modifica elimina rispondi bewerken
    verwijderen beantwoorden afdrukken edytuj usuń odpowiedz cytuj drukuj upravit smazat odpovědět redigera svara
    düzenle yanıtla править редактировать удалить ответить цитировать редагувати відповісти 編集 削除 返信 编辑 編輯
    删除 回复 回覆 편집 삭제 답글 تعديل عدل حذف`,
  noun: `history hist revision info log changes compare raw source print export pdf cite share email vote rate like
    favorite favourite bookmark quote report flag watch follow subscribe move protect preview embed versionen
    historique historial histórico cronologia historia история 履歴 历史 teilen partager compartir compartilhar
    condividi delen поделиться stampa печать 印刷 打印 인쇄`,
  phrase: `editthispage editpage editsource editpost replywithquote postreply postareply addtocart addtobasket addtobag
    addtowishlist addtocompare removefromcart printthis printthispage printthisarticle printthispost printpage
    printarticle printrecipe printview printversion printableversion printerfriendly printerfriendlyversion
    viewhistory pagehistory oldrevisions whatlinkshere citethispage emailthis emailthispage sendtoafriend
    reportthispost reportpost markallread markforumsread exporttopdf seitebearbeiten indenwarenkorb druckansicht
    druckversion seitedrucken ältereversionen linksaufdieseseite modifiercettepage ajouteraupanier versionimprimable
    voirlhistorique pagesliées añadiralcarrito agregaralcarrito versiónparaimprimir verhistorial loqueenlazaaquí
    adicionaraocarrinho versãoparaimpressão aggiungialcarrello versionestampabile inwinkelwagen dodajdokoszyka
    wersjadodruku sepeteekle вкорзину добавитьвкорзину версиядляпечати ссылкисюда カートに入れる カートに追加
    加入购物车 加入購物車 장바구니담기`,
};

const listOf = (words: string): string[] => words.split(/\s+/);
let kinds: Map<string, WordKind> | undefined;

/** `word` is squeezed. One that is a phrase as well as a verb counts as a phrase. */
function kindOfWord(word: string): WordKind | undefined {
  kinds ??= new Map(
    Object.entries(WORDS).flatMap(([kind, words]) => listOf(words).map((word) => [word, kind as WordKind])),
  );
  return kinds.get(word);
}

export function kindOfAnchorText(text: string): WordKind | undefined {
  // As in `Log out [ada]`.
  return kindOfWord(squeezed(text.includes(' ') ? text.replace(/(?<=\p{L}) [[(].*/u, '') : text));
}

/** What may stand beside a verb in a name such as `delete_comment` or `editpost`. */
const OBJECT =
  /^(?:do|user|page|post|comment|cart)(?=.)|(?<=.)(?:page|post|comment|item|entry|topic|thread|article)$/;

/** The kind of a path segment or a parameter's value. */
export function kindOfName(name: string): WordKind | undefined {
  const word = squeezed(name);
  return kindOfWord(word) ?? kindOfWord(word.replace(OBJECT, ''));
}

/** The namespace of a wiki's generated pages, as in `Special:RecentChanges`. */
export const SPECIAL_NAMESPACES = new Set(
  listOf(`special spezial spécial especial speciale speciaal specjalna speciální speciális speciel spesial toiminnot
    özel istimewa đặcbiệt ειδικό служебная спеціальна 特別 特殊 특수 خاص ویژه מיוחד विशेष`),
);

/** The generated pages that lead to articles which nothing else may link to. */
export const SPECIAL_INDEXES = new Set(
  listOf(`mylanguage filepath allpages alleseiten touteslespages todas tuttelepagine todasaspáginas allepaginas
    wszystkiestrony všechnystránky allasidor tümsayfalar всестраницы усісторінки ページ一覧 所有页面 모든문서 كلالصفحات
    specialpages spezialseiten pagesspéciales páginasespeciales paginespeciali páginasespeciais specialepaginas
    stronyspecjalne speciálnístránky specialsidor özelsayfalar спецстраницы спеціальністорінки 特別ページ一覧 特殊页面
    특수문서 صفحاتخاصة`),
);

/** In an address, a title or an anchor. */
export const LOG_IN =
  /(?<![a-z])(?:user)?(?:log|sign)[-_ +]?(?:in|on)(?![a-z])|anmeld|einloggen|(?<!d[eé])connexion|se.connecter|iniciar.sesi|acceder|iniciar.sess|(?<![a-z])entrar|(?<![a-z])accedi|inloggen|aanmelden|zaloguj|logowanie|přihlá|logga.in|giriş|войти|(?<![а-я])вход|авторизац|увійти|ログイン|登录|登入|로그인|تسجيل.الدخول/i;
