/** Tells a person's name from a topic or a brand, where nothing else on the page does. */

/** Common in Europe and the Americas, without their accents. Those that are also common words are left out. */
const GIVEN_NAMES = `aaron abby abdul abigail achim adam adele adrian adriana adrien agata agnes agnieszka
  ahmad ahmed aileen aimee aisha alain alan albert alberto alejandra alejandro alena alessandra alessandro
  alessia alex alexa alexander alexandra alexandre alexei alexis alfons alfred ali alice alicia alina alisa
  alison allison alois alvaro amalia amanda amelie amina amir amit amy ana anastasia anders andi andre
  andrea andreas andrei andres andrew andrzej andy anette angela angelika anika anil anita anja anke ann
  anna annabel annabelle annalena anne annegret anneliese annemarie annett annette annie annika ansgar
  anthony antje antoine anton antonella antonia antonio ariane armin arnd arne arno arthur artur ashley
  astrid audrey aurelie axel barbara barbel barry bastian bea beate beatrice beatriz becky ben benedict
  benedikt benjamin benno berit bernard bernd bernhard bert berthold beth bettina betty bianca billy birgit
  birte bjorn bob bodo boris brad bradley brandon brenda brendan brett brian brigitte britta brittany bruce
  bruno bryan burkhard caitlin callum cameron camille carina carl carla carlo carlos carmen carol carola
  carole carolin carolina caroline carolyn carrie carsten cassidy catharina catherine cathy cecile cecilia
  celine chad chantal charles charlie charlotte cheryl chiara chloe chris christa christel christian
  christiane christin christina christine christoph christophe christopher cindy claire clara clarissa
  claude claudia claudio claus clemens clement colin connie connor conny constanze cora cordula corey
  corinna cornelia cory courtney craig cristina cynthia dagmar damian damien dan dana daniel daniela
  daniele danielle danny darren dave david deborah debra deepak denis denise dennis derek desiree detlef
  diana diane didier diego dieter dietmar dietrich dirk dmitri dominic dominik dominique donald donna dora
  doreen doris dorothea dorothee dorte doug douglas dustin dylan eberhard eckhard eddie edgar edith eduardo
  edward edwin egon eileen elaine eleanor elena elias elina elisa elisabeth elise elizabeth elke ella ellen
  elmar eloise elsa emanuel emil emilia emilie emily emma enrico enrique eric erich erik erika erin ernst
  erwin esther ethan eugen eva evan evelyn evi ewa fabian fabienne fabio fatima federico felicitas felix
  ferdinand fernanda fernando finja finn fiona florian francesca francesco francisco francois frank franz
  franziska frauke fred frederic frederik frieda frieder friederike friedrich fritz gabi gabriel gabriela
  gabriele gareth gary gavin geoff georg george gerald gerd gerda gerhard gernot gero gesa gesine gina
  giovanni gisela giulia giuseppe glenn gordon graham greg gregor gregory greta gudrun guido guillaume
  gunnar gunter gunther gustavo hanna hannah hanne hannelore hannes hans harald harry hartmut hassan hauke
  heather hector heidi heike heiko heiner heinrich heinz helen helena helene helga helge helmut hendrik
  henning henri henriette henrik henrike henry herbert hermann hilde holger horst howard hubert hugo ian
  ibrahim igor ilka ilona ilse imke ina ines inga inge ingeborg ingo ingrid irene irina iris irmgard isa
  isaac isabel isabell isabella isabelle ivan jacob jacqueline jacques jake jakob jakub james jamie jan
  jana jane janet janice janina janine janna jannik jared jasmin jason javier jean jeff jeffrey jenna
  jennifer jenny jens jeremy jerome jerry jesse jessica jill jim joachim joakim joan joanna joanne joao
  jochen joe joel johan johann johanna johannes john jon jonas jonathan jorg jorge jorn jose josef josefine
  joseph josh joshua joyce juan judith judy jule julia julian juliane julie julien julio julius jurgen
  justin jutta kai kaja karen karin karina karl karola karsten katarzyna kate katharina katherine kathi
  kathleen kathrin kathryn kathy kati katie katja katrin kayla keith kelly ken kenneth kerstin kevin kilian
  kim kimberly kirsten klaus konrad konstantin kristen kristin kristina krzysztof kurt kyle lara larissa
  larry lars lasse laura lauren laurent lea leah lena lennart leo leon leonardo leonie liam lilly linda
  lindsay linus lisa liz lorenz lorenzo lothar lotte louis louise luca lucas lucia lucy ludwig luigi luis
  luisa luise lukas luke lutz lydia lynn madeleine magdalena maik maike maja malte mandy manfred manuel
  manuela mara marc marcel marcin marco marcos marcus mareike marek maren margaret margit margret maria
  marianne marie marina mario marion marita marius mark marko markus marlene marlies marta martha martin
  martina marvin mary mathias mathieu matt matteo matthew matthias maurice max maximilian megan mehmet
  meike melanie melina melissa merle michael michaela michal michel michele michelle miguel mika mike
  milena mira miriam mirjam mirko mohamed mohammad mohammed monica monika monique moritz muhammad mustafa
  nadine nadja nancy natalia natalie natascha natasha nathalie nathan neil nele nicholas nick nico nicola
  nicolas nicole niels nigel niklas nikolaus nils nina noah nora norbert olaf ole olga oliver olivia
  olivier omar oscar oskar otto owen pablo pamela paola paolo pascal patricia patrick patrizia paul paula
  paulo pawel pedro peggy peter petra phil philip philipp philippe phillip pia pierre piotr priya rachael
  rachel rafael rahul raimund rainer raj ralf ralph ramona raphael raul raymond rebecca regina regine
  reiner reinhard reinhold renate rene reto ricarda ricardo richard rick rita rob robert roberto robin
  rodrigo roger roland rolf romy ron ronald ronja ronny rosemarie rudi rudiger rudolf russell ruth ryan
  sabine sabrina sally sam samantha samuel sandra sanjay sara sarah sascha saskia scott sean sebastian
  sebastien sergei sergio shannon sharon shawn sheila sibylle siegfried sigrid silke silvia simon simone
  sina sofia sonia sonja sophia sophie soren stefan stefanie stefano steffen steffi stella stephan stephane
  stephanie stephen steve steven stuart susan susanna susanne susi sven svenja sybille sylvia sylvie tabea
  tamara tanja tara tatjana teresa theo theresa thierry thilo thomas thorben thorsten tiffany till tilman
  tim timo timothy tina tine tobias todd tom tomas tomasz toni tony torben torsten tracy travis trevor
  tyler udo ulf uli ulla ulli ulrich ulrike urs ursula uschi uta ute uwe valentin valentina valerie vanessa
  vera verena veronica veronika vicky victor viktor viktoria vincent viola vivien vladimir volker walter
  waltraud wayne wendy werner wiebke wilfried wilhelm willi william wilma winfried wolfgang wolfram xavier
  yannick yasmin yves yvette yvonne zach zachary zoe`;
let givenNames: Set<string> | undefined;

/** Whether a name begins with a common given name, after any academic titles. */
export function hasGivenName(name: string): boolean {
  const [first = ''] = name.replace(/^(?:\S{2,6}\. )+/, '').split(/[ -]/, 1);
  const plain = first
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
  return (givenNames ??= new Set(GIVEN_NAMES.split(/\s+/))).has(plain);
}
