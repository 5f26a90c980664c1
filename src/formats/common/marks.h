/*
 * Keys of the metadata under which rankfold's writers store facts that a format has no field for.
 */
#ifndef RF_FORMATS_COMMON_MARKS_H
#define RF_FORMATS_COMMON_MARKS_H

#define RF_TREE_MARK "rankfold call tree"               /* its kind */
#define RF_OVERHEAD_MARK "rankfold overhead correction" /* the method, if there was one */
#define RF_DAMAGE_MARK "rankfold damage"                /* on a location whose data was cut */
#define RF_SALVAGED_MARK "rankfold salvaged"            /* on a run that had any damage */
#define RF_KIND_MARK "rankfold location kind"           /* on one that is no thread */
#define RF_NAME_MARK "rankfold location name"           /* on one that has a name */
#define RF_ROOT_MARK \
    "rankfold added root" /* the name of a root that was added for a format that needs one */

#endif
