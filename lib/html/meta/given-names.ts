/** Tells a person's name from a topic or a brand, where nothing else on the page does. */

/** Common in Europe and the Americas, without their accents. Those that are also common words are left out. */
const GIVEN_NAMES = `aaron abdul abigail achim adam adrian adriana agnes agnieszka ahmad ahmed aisha alain alan albert
  alberto alejandra alejandro alessandra alessandro alex alexander alexandra alexandre alexei alfred ali
  alice alicia alina alison allison alvaro amanda amelie amir amit amy ana anders andre andrea andreas
  andrei andres andrew andrzej andy anette angela angelika anil anita anja anke ann anna anne annette
  annika anthony antje antoine anton antonia antonio ariane armin arnd arne arthur ashley astrid axel
  barbara barry bastian beate beatrice beatriz becky ben benedikt benjamin bernard bernd bernhard beth
  bettina bianca birgit bjorn bob bodo boris brad brandon brenda brian brigitte britta bruce bruno bryan
  burkhard camille carina carl carla carlo carlos carmen carol carola carolin caroline carsten catherine
  cathy cecile celine charles charlotte cheryl chiara chris christa christian christiane christina
  christine christoph christophe christopher cindy claire clara claude claudia claudio claus clemens colin
  constanze cordula corinna cornelia craig cristina cynthia dagmar dan dana daniel daniela daniele
  danielle danny dave david deborah debra denis denise dennis derek detlef diana diane didier diego dieter
  dietmar dirk dmitri dominic dominik dominique donald donna doris dorothea dorothee doug douglas dylan
  eberhard eckhard edith eduardo edward elena elisa elisabeth elizabeth elke ellen emilie emily emma
  enrique eric erich erik erika erin ernst erwin esther ethan eva evan evelyn ewa fabian fabio fatima
  federico felix ferdinand fernando finn fiona florian francesca francesco francisco francois frank franz
  franziska frauke fred frederic frederik friederike friedrich fritz gabi gabriel gabriela gabriele gareth
  gary gavin geoff georg george gerald gerd gerhard gesa giovanni gisela giulia giuseppe glenn gordon
  graham greg gregor gregory gudrun guido guillaume gunnar gunter gunther gustavo hanna hannah hannes hans
  harald harry hartmut hassan heather hector heidi heike heiko heiner heinrich heinz helen helena helene
  helga helmut hendrik henning henri henrik henry herbert hermann holger horst howard hubert hugo ian
  ibrahim igor ilka ilona ina ines inga inge ingo ingrid irene irina iris isaac isabel isabell isabella
  isabelle ivan jacob jacqueline jacques jake jakob jakub james jamie jan jana jane janet janina janine
  jasmin jason javier jean jeff jeffrey jennifer jenny jens jeremy jerome jerry jesse jessica jill jim
  joachim joan joanna joanne joao jochen joe joel johan johann johanna johannes john jon jonas jonathan
  jorg jorge jorn jose josef joseph josh joshua joyce juan judith judy julia julian juliane julie julien
  julio jurgen justin jutta kai karen karin karina karl karsten katarzyna kate katharina katherine
  kathleen kathrin kathryn kathy katie katja katrin keith kelly ken kenneth kerstin kevin kim kimberly
  kirsten klaus konrad konstantin kristen kristin kristina krzysztof kurt kyle lara larry lars laura
  lauren laurent lea leah lena leo leon leonardo leonie liam linda lindsay lisa liz lorenzo lothar louis
  louise luca lucas lucia lucy ludwig luigi luis luisa luise lukas luke lutz lydia lynn magdalena maik
  maike maja malte manfred manuel manuela marc marcel marcin marco marcos marcus mareike marek maren
  margaret margit maria marianne marie marina mario marion marius mark marko markus marlene marta martha
  martin martina marvin mary mathias mathieu matt matteo matthew matthias maurice max maximilian megan
  mehmet meike melanie melissa michael michaela michal michel michele michelle miguel mike miriam mirko
  mohamed mohammad mohammed monica monika moritz muhammad mustafa nadine nadja nancy natalia natalie
  natasha nathalie nathan neil nicholas nick nico nicola nicolas nicole niels nigel niklas nikolaus nils
  nina noah nora norbert olaf olga oliver olivia olivier omar oscar otto pablo pamela paola paolo pascal
  patricia patrick paul paula paulo pawel pedro peter petra phil philip philipp philippe phillip pia
  pierre piotr priya rachel rafael rahul rainer raj ralf ralph ramona raphael raul raymond rebecca regina
  reiner reinhard renate rene ricardo richard rick rita rob robert roberto robin rodrigo roger roland rolf
  ron ronald ronny rudiger rudolf russell ruth ryan sabine sabrina sally sam samantha samuel sandra sanjay
  sara sarah sascha saskia scott sean sebastian sebastien sergei sergio shannon sharon shawn siegfried
  sigrid silke silvia simon simone sofia sonia sonja sophia sophie soren stefan stefanie stefano steffen
  steffi stephan stephane stephanie stephen steve steven stuart susan susanne sven svenja sybille sylvia
  sylvie tamara tanja tara tatjana teresa theo theresa thierry thomas thorsten tiffany till tilman tim
  timo timothy tina tobias todd tom tomas tomasz toni tony torsten tracy travis trevor tyler udo ulf ulla
  ulrich ulrike ursula uta ute uwe valentin valentina valerie vanessa vera verena veronica veronika victor
  viktor vincent viola vladimir volker walter wayne wendy werner wiebke wilfried wilhelm willi william
  wolfgang wolfram xavier yannick yves yvonne zach zachary zoe`;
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
