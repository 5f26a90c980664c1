// The sections in reading order. Each adds itself only if the page has data for it.

addFacts();
addOverview();
addRunTree();
addComparisonTree();
addRegions();
addRanks();
addActivity();
addMessages();
addWaits();
addCriticalPath();
addSamples();
addPanels();
addDetail();
document.body.dataset.ready = String(performance.now());
