// What the page translates until the user types, by source language, unless the model needs sentences of its own.

export const SAMPLES = {
  en: "My sister bought a small red car because the old train was too slow.",
  fr: "Ma sœur a acheté une petite voiture rouge parce que le vieux train était trop lent.",
  de: "Meine Schwester kaufte ein kleines rotes Auto, weil der alte Zug zu langsam war.",
  es: "Mi hermana compró un pequeño coche rojo porque el viejo tren era demasiado lento.",
  it: "Mia sorella ha comprato una piccola macchina rossa perché il vecchio treno era troppo lento.",
};
