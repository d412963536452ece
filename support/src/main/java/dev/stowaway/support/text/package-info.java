/** Makes text safe to print, and lays it out. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.support.text;

import org.apiguardian.api.API;
