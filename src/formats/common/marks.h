/* Keys of the metadata by which rankfold's writers keep what a format has no place for. */
#ifndef RF_FORMATS_COMMON_MARKS_H
#define RF_FORMATS_COMMON_MARKS_H

#define RF_TREE_MARK "rankfold call tree"               /* its kind */
#define RF_OVERHEAD_MARK "rankfold overhead correction" /* the method, if there was one */
#define RF_DAMAGE_MARK "rankfold damage"                /* on a location whose data was cut */
#define RF_ROOT_MARK "rankfold added root"              /* its name, where one root is a must */

#endif
