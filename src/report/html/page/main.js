// The sections in reading order. Each adds itself only if the page has data for it.

addFacts();
addOverview();
addRunTree();
addComparisonTree();
addRegions();
addRanks();
addActivity();
addRankTimeline();
addMessages();
addWaits();
addRootCauses();
addCriticalPath();
addSamples();
addPanels();
addDetail();
followSection();
followAddress();
document.body.dataset.ready = String(performance.now());
