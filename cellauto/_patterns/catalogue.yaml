# Classic patterns of Conway's Life. tests/patterns/test_pattern_catalogue.py runs each one.

# Still lifes
- {name: block, kind: still-life, rle: "2o$2o!"}
- {name: beehive, aliases: [hive], kind: still-life, rle: "b2o$o2bo$b2o!"}
- {name: loaf, kind: still-life, rle: "b2o$o2bo$bobo$2bo!"}
- {name: boat, kind: still-life, rle: "2o$obo$bo!"}
- {name: ship, kind: still-life, rle: "2o$obo$b2o!"}
- {name: tub, kind: still-life, rle: "bo$obo$bo!"}
- {name: pond, kind: still-life, rle: "b2o$o2bo$o2bo$b2o!"}
- {name: long-boat, kind: still-life, rle: "2o$obo$bobo$2bo!"}
- {name: barge, kind: still-life, rle: "bo$obo$bobo$2bo!"}
- {name: long-barge, kind: still-life, rle: "bo$obo$bobo$2bobo$3bo!"}
- {name: long-ship, kind: still-life, rle: "2o$obo$bobo$2b2o!"}
- {name: mango, kind: still-life, rle: "b2o$o2bo$bo2bo$2b2o!"}
- {name: ship-tie, kind: still-life, rle: "2o$obo$b2o$3b2o$3bobo$4b2o!"}
- {name: boat-tie, kind: still-life, rle: "bo$obo$b2o$3b2o$3bobo$4bo!"}
- name: half-bakery
  aliases: [bi-loaf]
  kind: still-life
  rle: "bo$obo$o2bo$b2obo$3bobo$3bo2bo$4b2o!"
- name: eater
  aliases: [eater-1, fishhook]
  kind: still-life
  credit: "Bill Gosper, 1971"
  rle: "2o$o$b3o$3bo!"
- {name: snake, kind: still-life, rle: "2obo$ob2o!"}
- {name: aircraft-carrier, aliases: [carrier], kind: still-life, rle: "2o$o2bo$2b2o!"}

# Oscillators
- {name: blinker, kind: oscillator, period: 2, rle: "3o!"}
- {name: toad, kind: oscillator, period: 2, credit: "Simon Norton, 1970", rle: "b3o$3o!"}
- {name: beacon, kind: oscillator, period: 2, credit: "John Conway, 1970", rle: "2o$o$3bo$2b2o!"}
- {name: clock, kind: oscillator, period: 2, credit: "Simon Norton, 1970", rle: "2bo$obo$bobo$bo!"}
- name: pulsar
  kind: oscillator
  period: 3
  credit: "John Conway"
  rle: "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!"
- name: caterer
  kind: oscillator
  period: 3
  credit: "Dean Hickerson, 1989"
  rle: "2bo$o3b4o$o3bo$o$3bo$b2o!"
- name: mould
  aliases: [mold]
  kind: oscillator
  period: 4
  credit: "Achim Flammenkamp, 1988"
  rle: "3b2o$2bo2bo$o2bobo$4bo$ob2o$bo!"
- name: octagon-2
  aliases: [octagon-ii]
  kind: oscillator
  period: 5
  credit: "Sol Goodman and Arthur Taber, 1971"
  rle: "3b2o$2bo2bo$bo4bo$o6bo$o6bo$bo4bo$2bo2bo$3b2o!"
- name: unix
  kind: oscillator
  period: 6
  credit: "Dave Buckingham, 1976"
  rle: "b2o$b2o2$bo$obo$o2bo2b2o$4bob2o$2b2o!"
- name: figure-eight
  aliases: [figure-8]
  kind: oscillator
  period: 8
  credit: "Simon Norton, 1970"
  rle: "3o$3o$3o$3b3o$3b3o$3b3o!"
- name: koks-galaxy
  aliases: [galaxy]
  kind: oscillator
  period: 8
  credit: "Jan Kok, 1971"
  rle: "6ob2o$6ob2o$7b2o$2o5b2o$2o5b2o$2o5b2o$2o$2ob6o$2ob6o!"
- name: tumbler
  kind: oscillator
  period: 14
  credit: "George Collins, 1970"
  rle: "bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o!"
- name: pentadecathlon
  kind: oscillator
  period: 15
  credit: "John Conway, 1970"
  rle: "2bo4bo$2ob4ob2o$2bo4bo!"
- name: queen-bee-shuttle
  kind: oscillator
  period: 30
  credit: "Bill Gosper, 1970"
  rle: "9bo$7bobo$6bobo$2o3bo2bo$2o4bobo$7bobo8b2o$9bo8bobo$20bo$20b2o!"
- name: twin-bees-shuttle
  kind: oscillator
  period: 46
  credit: "Bill Gosper, 1971"
  rle: "b2o$b2o2$15bo$2o13b2o8b2o$2o14b2o7b2o$11b2o2b2o4$11b2o2b2o$2o14b2o$2o13b2o$15bo2$b2o$b2o!"

# Spaceships
- {name: glider, kind: spaceship, period: 4, credit: "Richard Guy, 1969", rle: "bo$2bo$3o!"}
- name: lightweight-spaceship
  aliases: [lwss]
  kind: spaceship
  period: 4
  credit: "John Conway, 1970"
  rle: "bo2bo$o$o3bo$4o!"
- name: middleweight-spaceship
  aliases: [mwss]
  kind: spaceship
  period: 4
  credit: "John Conway, 1970"
  rle: "3bo$bo3bo$o$o4bo$5o!"
- name: heavyweight-spaceship
  aliases: [hwss]
  kind: spaceship
  period: 4
  credit: "John Conway, 1970"
  rle: "3b2o$bo4bo$o$o5bo$6o!"
- name: loafer
  kind: spaceship
  period: 7
  credit: "Josh Ball, 2013"
  rle: "b2o2bob2o$o2bo2b2o$bobo$2bo$8bo$6b3o$5bo$6bo$7b2o!"
- name: weekender
  kind: spaceship
  period: 7
  credit: "David Eppstein, 2000"
  rle: "bo12bo$bo12bo$obo10bobo$bo12bo$bo12bo$2bo3b4o3bo$6b4o$2b4o4b4o2$4bo6bo$5b2o2b2o!"
- name: copperhead
  kind: spaceship
  period: 10
  credit: "zdr, 2016"
  rle: "b4o2$bo2bo$ob2obo$o4bo2$o4bo$2o2b2o$6o$bo2bo$2b2o$2b2o!"

# Methuselahs
- name: r-pentomino
  kind: methuselah
  lifespan: 1103
  credit: "John Conway, 1969"
  rle: "b2o$2o$bo!"
- name: acorn
  kind: methuselah
  lifespan: 5206
  credit: "Charles Corderman, 1971"
  rle: "bo$3bo$2o2b3o!"
- {name: diehard, kind: methuselah, lifespan: 130, rle: "6bo$2o$bo3b3o!"}
- name: rabbits
  kind: methuselah
  lifespan: 17331
  credit: "Andrew Trevorrow, 1986"
  rle: "o3b3o$3o2bo$bo!"
- name: bunnies
  kind: methuselah
  lifespan: 17332
  credit: "Robert Wainwright and Andrew Trevorrow"
  rle: "o5bo$2bo3bo$2bo2bobo$bobo!"
- {name: b-heptomino, kind: methuselah, lifespan: 148, rle: "ob2o$3o$bo!"}
- {name: pi-heptomino, aliases: [pi], kind: methuselah, lifespan: 173, rle: "3o$obo$obo!"}
- {name: herschel, kind: methuselah, lifespan: 128, rle: "o$obo$3o$2bo!"}
- {name: thunderbird, kind: methuselah, lifespan: 243, rle: "3o2$bo$bo$bo!"}
- {name: century, kind: methuselah, lifespan: 103, rle: "2b2o$3o$bo!"}
- name: multum-in-parvo
  kind: methuselah
  lifespan: 3933
  credit: "Charles Corderman"
  rle: "3b3o$2bo2bo$bo$o!"
- name: iwona
  kind: methuselah
  lifespan: 28786
  credit: "Andrzej Okrasinski, 2004"
  rle: "14b3o6$2bo$3b2o$3bo14bo$18bo$18bo$19bo$18b2o$7b2o$8bo5$2o$bo!"
- name: justyna
  kind: methuselah
  lifespan: 26458
  credit: "Andrzej Okrasinski, 2004"
  rle: "17bo$16bo2bo$17b3o$17bo2bo2$2o16bo$bo16bo$18bo8$19b3o$11b3o!"
- name: lidka
  kind: methuselah
  lifespan: 29053
  credit: "Andrzej Okrasinski, 2005"
  rle: "10b3o$10bo$10bo3bo$11bo2bo$12b3o2$bo$obo$bo!"

# Guns
- name: gosper-glider-gun
  aliases: [gosper-gun]
  kind: gun
  period: 30
  credit: "Bill Gosper, 1970"
  rle: "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!"
- name: new-gun
  aliases: [p46-gun]
  kind: gun
  period: 46
  credit: "Bill Gosper, 1971"
  rle: "25b2o5b2o$25b2o5b2o12$27b2ob2o$26bo5bo2$25bo7bo$25bo2bobo2bo$25b3o3b3o5$17bo$2o15b2o$2o16b2o$13b2o2b2o4$13b2o2b2o$2o16b2o7b2o$2o15b2o8b2o$17bo!"
- name: simkin-glider-gun
  aliases: [simkin-gun]
  kind: gun
  period: 120
  credit: "Michael Simkin, 2015"
  rle: "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$20b2o$20bo$21b3o$23bo!"

# Puffers
- name: puffer-train
  aliases: [puffer-2]
  kind: puffer
  period: 140
  credit: "Bill Gosper"
  rle: "b3o11b3o$o2bo10bo2bo$3bo4b3o6bo$3bo4bo2bo5bo$2bo4bo8bo!"
- name: blinker-puffer
  kind: puffer
  period: 8
  credit: "Robert Wainwright, 1984"
  rle: "3bo$bo3bo$o$o4bo$5o4$b2o$2ob3o$b4o$2b2o2$5b2o$3bo4bo$2bo$2bo5bo$2b6o!"

# Lenia's creatures, from Bert Chan's collection (Copyright (c) 2018 Bert Chan, MIT licence; see LICENSE)
- name: orbium
  aliases: [orbium-unicaudatus]
  kind: creature
  rule: "Lenia R=13 T=10 m=0.15 s=0.015 b=1 kn=1 gn=1"
  credit: "Bert Chan"
  rle: "7.MD6.qL$6.pKqEqFURpApBRAqQ$5.VqTrSsBrOpXpWpTpWpUpCrQ$4.CQrQsTsWsApITNPpGqGvL$3.IpIpWrOsGsBqXpJ4.LsFrL$A.DpKpSpJpDqOqUqSqE5.ExD$qL.pBpTT2.qCrGrVrWqM5.sTpP$.pGpWpD3.qUsMtItQtJ6.tL$.uFqGH3.pXtOuR2vFsK5.sM$.tUqL4.GuNwAwVxBwNpC4.qXpA$2.uH5.vBxGyEyMyHtW4.qIpL$2.wV5.tIyG3yOxQqW2.FqHpJ$2.tUS4.rM2yOyJyOyHtVpPMpFqNV$2.HsR4.pUxAyOxLxDxEuVrMqBqGqKJ$3.sLpE3.pEuNxHwRwGvUuLsHrCqTpR$3.TrMS2.pFsLvDvPvEuPtNsGrGqIP$4.pRqRpNpFpTrNtGtVtStGsMrNqNpF$5.pMqKqLqRrIsCsLsIrTrFqJpHE$6.RpSqJqPqVqWqRqKpRXE$8.OpBpIpJpFTK!"
- name: paraptera
  aliases: [paraptera-serratus-arcus-saliens]
  kind: creature
  rule: "Lenia R=10 T=10 m=0.34 s=0.059 b=1/2,1 kn=1 gn=1"
  credit: "Bert Chan"
  rle: "10.LpD2pKpDOE$9.pDqOrS2sKrXrGqJpKO$7.LqMsMuKvOwAvRvBuCtBrVqOpIG$6.sCvEwXyG4yOyBwXvRuIsUrGpNJ$4.qExM10yOyGwSvEtGrDpFE$3.qJyB13yOxHvGsUqOVB$2.LvWyI4yOyGyByL7yOxHuXsMqJQ$.VtQwLyI3yOvBtLtTxJyI7yOwXuUsPqJTB$pKsCuKwNyGyOxUqC2.qCuSwQxRyL5yOxPwNuUsRqOpDE$qCsMuKwIyIxEpNB2.pXsHuFvRxHyI2yOxUwNwVwXwIuXtBrDpNOB$pXsFuCwQyOrSpPVB.JqHsCtVvRxCxHvMtLtTvEwFwLwAvBtLrQqEpAE$pIrNtVxCvBrQqMpPE2.JqMsPuCuFsUqEpUrAsRuAuUvRwIvOtTrXqMpFG$JqRtQvEtGsFrDpPE3.pSsKsCqMJ2.JpPqTsKvExUxRvOtOrVqMpFG$.pUtGqR2sHrNqEJ3.uCuFpF6.GrIwV2yOwSuStGrXqOpDB$.pFpXpDqRrIrLrDpPLT2yOtO8.tG3yOxUwAuStOsCqHO$.V2.VpKpXqTrLsF3yOqE7.LxE4yOxUwQvOtVrSpPE$7.pDqTxEwQxHsWqWG6.sRxR6yOxWvTtQrGpDB$8.qHtQsHqJ2rNqEJ4.BuKxRyI6yOwQvGtGqTT$11.JpPqWrNqOT3.rSwLxPxUyG3yOyL2vTwDvBsWqMTB$13.pPrQsHrApSpNtQyIyOyDxPxUyBxWvOsCsHuNwIwLvBsUqMVE$13.QrLtBsRsPwI4yOxEvMuIrABEqHtLwAwXwQvEsUqRpIJ$13.LrNsWtBwLyI4yOuIpU4.pDsHuUwNxJxCvGsWrGpSL$14.pKpUtOvOwQxUyLyOxJJ6.qOtGvTyByOxMvMtLrLpPE$15.QrAsPuSwNyDyOrD7.pDsKwN3yOxPvJtGrAV$16.GqMsPvBxUtQqJB6.VtOyI4yOxCuSsKpXB$17.GqOuCtOtDrLpA6.rAwLyL5yOwFtQrAO$18.pDqJsKtDsPqWO4.pPtJwQyG5yOxPuUrXpF$20.rNsCrXrSqJJ3.rItVvTxEyI5yOvTsUpU$20.pDpIpUqWrNqRpPqTtOtDsWtVvMxJ5yOwQtJqEB$23.pIrGsMwIyOxCrAqOrXtVwDyD4yOxCtLqEE$23.BqCuIyIyOrQ.EqCrXuIwVyI3yOwSsWpSB$24.pKvTyLuU3.EpUqJsKxE3yOvWrQpA$24.qTwDvTpI6.rAwS3yOuNqCE$24.pSqTrQpXG5.sFyI3yOsUL$25.VqOrDpXpDpATE.vW4yOqR$26.pNrGrIqTqJpPpArL4yOwLE$26.VrA2rXrLrDsH5yOrX$26.LqJrSsRtDxWyO3yLyIvJ$27.pDqMsRxPxHwX2xCwSuX$27.TsKuCuKuNuUvBuUtQ$26.pFpSqHrArSsM2tBsH$29.LpKqHqRqO$32.B!"
- name: synptera
  aliases: [synptera-serratus-cavus-pedes]
  kind: creature
  rule: "Lenia R=13 T=10 m=0.22 s=0.032 b=1/2,1,2/3 kn=1 gn=1"
  credit: "Bert Chan"
  rle: "10.A3BA$7.CJORTUW2XWVSNJ2HJNPOLIGH2ID$6.LpDpNpUpVpXqCqFqH2qI2qJqGqCpVpQpOpRpVpWpSpLpF2pCpEpCPE$4.EWpSqJqUrArCrFrLrQrRrOrLrJ3rIrHrFrDrAqX2rAqVqLqDpUpTpVpQpBH$3.GpCqBqXrTsGsLsNsStAtFtDsUsOsMsJsDrTrMrLrRsBrVrUsDsHsCrMqUqLqQqXqNpLJ$2.FWpVrAsGtHtXuLuVvGvKvJvCuRuJtXtGsLrT2rJrWsRtBsUtEtPtOtEsJrQrTsLsKrNpTI$.ANpJqOsDtOuSvRwOxExL2xPxIwPvOuDsJrCqQqXrOsFtBuDuKuIuRvCvBuOtWtPtXuAtKsEpUG$.DQpXrWtWvNwSxSyK5yOyFwKuGrUpVpCpPrDsFsWuKvXvUvPwIxDxGwUwLwEvWvBuIsUqAI$.CUrFuKwQxW8yOyHwKuSsOpV2.WrBsMuOxLxUxDxT2yOyEyByIxVwGvFvGtLqGD$.ApLuCxQ2yOyFxHxCxPyE2yIyDwKuDsSrGT3.VrOvA6yOxLvXwSwWvOuQvSwBtIpP$.ArQyA2yOxKuVtKtOuKvKwKwVwCtUqR7.pCtV6yOwVtPtAtItEtDuVwUvWsIE$.GwJ2yOyDtXqNpTqRrXsTtLuFuJsUpK8.pXxT2yOyMyFxWvHrTqIqHqNrCtBwDxDvAqI$.qI3yOuTU2.QpQrArWsFsLsCpP9.tWyOyLxKwPuWrWpNNIGMqEtVxCwSsV$.tG2yOyApJ5.SqRqNpXpVN9.pWwTxQvItDqXX6.rUwSxVuKS$.vC2yOwC7.qFqPW12.qStIsLrGpSD6.rXxFyOvDU$.wU2yOtF7.pLqMpXpI12.pHqBpSpMF5.qEuAyDyOvUQ$.xO2yOqJC6.MpNqXwEuQGKpDpFH.EKF2.F8.NtKwM2yOwXpH$KwMyCyOqGXN7.rK2yOqHpUqJqPqBpDpMpTpJOHA8.qWwC3yOxGqM$qUvBxFyOrLqJpQB2.KT2.sGyOyEqUqMqRrCrAqPqTqOqHpQpIW7.RuE3yOyKvXqV$rBtPwAwDsGrJqLW2.pMpWpBpAvSxNwUpEpIpWqPqUqKpSpKqFqJqFqAR6.qOxV2yOyGwBtJqD$pVsFuRtJrXrGqMqD2PqHqNqKqWxQvPqF2.OpPpWpAEDpJqQrAqVqDpKL2.IpBtJ2yOyExBrRpTN$UrCtGsXrAqMqAqJqIqJqVqQqErTvXuD4.KT3.JqAqVqRqHqGpUXWpUqPwLyOyFxCuVE$BqBrRuCqGpMpGpIpTqEqIpXpDqSuKH10.pB2pVpJpSqLqEqIqSqIvJxWxIwAtM$.pAqLsMrADJMPWpCL.EpE12.NQENpVqHqGqBpDrUwTwJuXsR$2.pHqWrM26.P2pFpBKpMvQvHtRqF$3.pJqQ27.CFLNpFuMtXsC$4.pE21.E7.2CKtFsDN$37.pWpN!"
- name: ferrokronium
  aliases: [ferrokronium-circularis]
  kind: creature
  rule: "Lenia R=18 T=10 m=0.29 s=0.053 b=1,1 kn=1 gn=1"
  credit: "Bert Chan"
  rle: "11.OrXtBrA$8.uUxP8yOpF$6.tGxH12yOG$4.JvGyG14yOtL$3.JvO17yOwF$3.uSyI18yOuU$2.sRxJ20yOqH$.TvTyL5yOtO6.9yOB$.sHxC5yOB8.sF7yOuX$.uKxU4yOG10.tQ7yOB$pIvMyG3yOrD12.xP6yOpA$qWwDyL3yO13.qJ6yOuP$rXwS3yOvB5.BqMqHB5.yL6yO$sMxC3yOrS5.qEuAtVqE5.xU6yO$sPxE3yOqW5.qCuIuPqW5.xR6yO$sCxC3yOrX5.BrNsCpF5.yI5yOxJ$rDwN3yOvW14.6yOtD$pFvTyL3yOJ12.tO6yOL$.uPxU3yOvR12.7yO$.sPwS4yOtQ10.7yOwD$.OvExU4yOwSJ6.tB8yO$2.rVwDyD5yOvWqOQLxR9yOtQ$3.sWwLyI18yO$4.sUwIyG16yO$5.sKvWxU14yO$6.rAuUxCyI10yOvM$8.rSvBwSxW6yOvW$10.OqWsPtTuItT!"

# A seed for other rules
- {name: cell, aliases: [dot], kind: settles, lifespan: 1, rle: "o!"}
